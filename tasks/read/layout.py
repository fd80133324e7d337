"""Works out which of a picture's folders names its split, and which its class."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import groupby
from typing import NamedTuple

from ..errors import DigitflowError
from ..wording import listed
from .labels import composed
from .names import common_start, split_named

Folder = tuple[str, ...]

_BATCH = re.compile(
    r"(19|20)\d\d[-_. ]?(w?[0-5]\d|q[1-4])|\d\d?[-_. ]\d\d?[-_. ](19|20)\d\d"
    r"|^(batch|part|shard|session|upload)",
    re.IGNORECASE,
)
_MOST_STRAYS = 0.1


class NestingError(DigitflowError):
    """The folders alone do not say which class a picture has."""


class Place(NamedTuple):
    split: str | None
    label: str | None


def find_splits(
    counts: Mapping[Folder, int], class_level: int | None
) -> dict[Folder, tuple[str | None, Folder]]:
    """Each folder's split, and its path less the split's name. Folders of stray pictures are left out."""
    for level in range(max(map(len, counts))):
        inside = {each: split for each in counts if len(each) > level and (split := split_named(each[level]))}
        splits = set(inside.values())
        beside = sum(count for folder, count in counts.items() if folder not in inside)
        few_beside = beside <= _MOST_STRAYS * sum(counts.values())
        has_classes = any(len(folder) > level + 1 for folder in inside)
        if (len(splits) > 1 and few_beside) or (splits and beside and few_beside and has_classes):
            if len(splits) > 1 or not _names_splits_below(inside, level):
                return {each: (split, each[:level] + each[level + 1 :]) for each, split in inside.items()}
        elif beside and not all(_may_be_a_class(folder, level, class_level) for folder in inside):
            others = sorted({"/".join(each[: level + 1]) or "." for each in counts if each not in inside})
            raise DigitflowError(
                f"{'/'.join(min(inside)[: level + 1])} looks like a split, but {listed(others)} beside it "
                "holds many pictures too.\nChoose the folders to read with --set data.files=PATTERN,PATTERN, "
                "or if they are all classes, say so with --set data.class_level=1."
            )
    return {folder: (None, folder) for folder in counts}


def find_classes(
    counts: Mapping[Folder, int], splits: Mapping[Folder, tuple[str | None, Folder]], class_level: int | None
) -> dict[Folder, Place]:
    """Each folder's split and class. Folders of stray pictures are left out."""
    paths: dict[str | None, dict[Folder, Folder]] = defaultdict(dict)
    for folder, (split, path) in splits.items():
        paths[split][folder] = tuple(map(composed, path))
    wrapper = len(common_start(path for each in paths.values() for path in each.values()))
    places: dict[Folder, Place] = {}
    for split, folders in paths.items():
        if class_level:
            labels = {
                each: path[-class_level] if len(path) >= class_level else None
                for each, path in folders.items()
            }
        else:
            labels = _classes(
                {folder: _unrepeated(path[wrapper:]) for folder, path in folders.items()}, counts
            )
        places |= {folder: Place(split, label) for folder, label in labels.items()}
    return _without_holders(places)


def _names_splits_below(folders: Collection[Folder], level: int) -> bool:
    return len({split_named(name) for folder in folders for name in folder[level + 1 :]} - {None}) > 1


def _may_be_a_class(folder: Folder, level: int, class_level: int | None) -> bool:
    """Such as `train` beside `car` and `plane`, or `test tube`, which only mentions a split."""
    name, height = folder[level], len(folder) - level
    return height == class_level or (height == 1 and (split_named(name) == "train" or " " in name))


def _unrepeated(path: Folder) -> Folder:
    """`cats.zip` often holds a folder `cats`."""
    return tuple(name for name, _ in groupby(path))


def _classes(paths: dict[Folder, Folder], counts: Mapping[Folder, int]) -> dict[Folder, str | None]:
    paths = _without_strays(paths, counts)
    if not (depth := len(next(iter(paths.values())))):
        return dict.fromkeys(paths)
    levels = [{path[level] for path in paths.values()} for level in range(depth)]
    varied = [level for level in range(depth) if len(levels[level]) > 1] or [depth - 1]
    *above, chosen = varied
    batches = [all(map(_BATCH.search, names)) for names in levels]
    if above and (batches[chosen] or not all(batches[level] for level in above)):
        raise _ambiguous(
            f"could take its class from {' or '.join(min(paths.values())[i] for i in varied)}", min(paths)
        )
    if not above and batches[chosen] and chosen < depth - 1:  # Batches that all hold the same one class.
        chosen = depth - 1
    return {folder: path[chosen] for folder, path in paths.items()}


def _without_strays(paths: dict[Folder, Folder], counts: Mapping[Folder, int]) -> dict[Folder, Folder]:
    """Leaves out a few pictures, such as a README's, that lie above or apart from the class folders."""
    depths: Counter[int] = Counter()
    for folder, path in paths.items():
        depths[len(path)] += counts[folder]
    depth, held = depths.most_common(1)[0]
    main = {folder: path for folder, path in paths.items() if len(path) == depth}
    home = common_start(main.values())
    above = {path[:level] for path in main.values() for level in range(depth)}
    few = held >= (1 - _MOST_STRAYS) * depths.total() or depths.total() - held <= 2
    for folder, path in sorted(paths.items()):
        is_apart = len(main) > 1 and path[: len(home)] != home
        if folder not in main and not (few and (path in above or is_apart)):
            raise _ambiguous(
                f"lies at another depth than those in {'/'.join(min(main)) or 'the top folder'}", folder
            )
    return main


def _without_holders(places: dict[Folder, Place]) -> dict[Folder, Place]:
    """A split's only folder, such as `test/images`, names no class unless another split has that class."""
    classes: dict[str | None, set[str | None]] = defaultdict(set)
    for split, label in places.values():
        classes[split].add(label)
    known = {label for labels in classes.values() if len(labels) > 1 for label in labels}
    return {
        folder: Place(split, label if label in known and split != "unlabelled" else None)
        for folder, (split, label) in places.items()
    }


def _ambiguous(problem: str, folder: Folder) -> NestingError:
    where = "/".join(folder) or "the top folder"
    return NestingError(
        f"The nesting of the folders is ambiguous: a picture in {where} {problem}.\n"
        "Say which folder names the class with --set data.class_level=1 (the one that holds the picture) "
        "or 2 (the one above), or choose the pictures with --set data.files=PATTERN."
    )
