"""Finds the one dataset among a source's files, or says why it cannot."""

import filecmp
import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ..errors import DigitflowError
from ..unpacked import File
from ..wording import counted, listed
from . import Data
from .arrays import array_parts
from .folders import has_class_folders, picture_parts
from .kinds import FORMATS, Sorted, sort_files
from .listing import Listing
from .names import split_named, split_of, words
from .part import Part
from .row_labels import with_row_labels
from .tables import table_parts

_HASH = re.compile(r"-[0-9a-f-]{16,}")
_CHOOSE = "Choose one with --set data.files=PATTERN"


@dataclass(frozen=True)
class Found:
    parts: list[Part]
    remarks: list[str]

    sample_submission: Listing | None


def discover(files: Mapping[str, File], data: Data) -> Found:
    found = sort_files(_chosen(files, data.files), data)
    if found.broken:
        raise DigitflowError("\n".join(list(found.broken.values())[:5]))
    listings = [each for each in found.listings if not each.is_submission]
    remarks = _drop_copies(found, files)
    parts = array_parts([array for arrays in found.arrays.values() for array in arrays], data)
    training = next(
        (table for name, table in found.tables.items() if split_of(name) in (None, "train")), None
    )
    parts += [part for table in found.tables.values() for part in table_parts(table, data, training)]
    parts = [with_row_labels(part, listings, data.label) for part in parts]
    if parts:
        _check_one_set(parts, found)
        _check_none_missed(parts, found, listings)
        if found.pictures:
            remarks.append(
                f"Left out {counted(len(found.pictures), 'picture')}: {listed(sorted(found.pictures))}."
            )
    elif found.pictures and not (found.unread and len(found.pictures) < 4):
        parts, more = picture_parts(found.pictures, listings, data)
        remarks += more
    if not any(part.count for part in parts):
        what = [*found.unread.values()][:5] or [
            f"Found no images in {listed(sorted(files)) or 'the source'}."
        ]
        raise DigitflowError("\n".join([*what, FORMATS]))
    if found.unread and not any(part.labelled for part in parts):
        hint = "Give them class folders, a label column, or a CSV file of labels."
        raise DigitflowError(
            "\n".join(["The images have no labels.", *list(found.unread.values())[:5], hint])
        )
    if found.unread:
        remarks.append(f"Not read: {listed(found.unread)}.")
    samples = [each for each in found.listings if each.is_submission and "sample" in each.name.lower()]
    return Found([part for part in parts if part.count], remarks, next(iter(samples), None))


def _chosen(files: Mapping[str, File], patterns: Sequence[str] | None) -> Mapping[str, File]:
    """A pattern matches a whole path, or any run of its folders and its name."""
    if not patterns:
        return files
    forms = [f"*/{pattern.strip('/').lower()}/*" for pattern in patterns]
    chosen = {
        name: file
        for name, file in files.items()
        if any(fnmatchcase(f"/{name.lower()}/", form) for form in forms)
    }
    if not chosen:
        raise DigitflowError(f"data.files, {','.join(patterns)}, matches none of {listed(sorted(files), 6)}.")
    return chosen


def _drop_copies(found: Sorted, files: Mapping[str, File]) -> list[str]:
    """Downloads often hold a file twice, such as with and without .gz."""
    kept: dict[tuple[object, ...], str] = {}
    copies = []
    for name in sorted([*found.arrays, *found.tables], key=lambda name: (len(name), name)):
        path = files[name].path
        # Equal arrays under other names may be the labels of different images.
        own = words(posixpath.basename(name)) if name in found.arrays else ()
        subject = tuple(word for word in own if word not in ("gz", "bz", "xz"))
        first = kept.setdefault((split_of(name), subject, path.stat().st_size), name)
        if first != name and filecmp.cmp(files[first].path, path, shallow=False):
            found.arrays.pop(name, None)
            found.tables.pop(name, None)
            copies.append(name)
    return [f"Left out {listed(copies)}, the same as other files."] if copies else []


def _check_one_set(parts: Sequence[Part], found: Sorted) -> None:
    """The files of one split may differ only by numbers, as shards and dated batches do."""
    if has_class_folders(found.pictures):
        home = min(found.pictures).rpartition("/")[0]
        raise DigitflowError(
            f"The source holds more than one dataset: {parts[0].name}, and the pictures in {home} and "
            "beside it.\n"
            f"{_CHOOSE}, such as “{parts[0].name}” or “*{posixpath.splitext(min(found.pictures))[1]}”."
        )
    splits: dict[object, dict[tuple[str, ...], str]] = defaultdict(dict)
    for part in parts:
        splits[part.split or "train"].setdefault(_family(part.name), part.name)
    for families in splits.values():
        if len(families) > 1:
            first, *others = families
            own = [word for word in first if all(word not in other for other in others)]
            raise DigitflowError(
                f"The source holds more than one dataset: {listed(families.values(), 6)}.\n"
                f"{_CHOOSE}{f', such as “*{own[-1]}*”' if own else ''}, or name the files for their splits."
            )


def _family(name: str) -> tuple[str, ...]:
    """A name's words, less its numbers and the hash that ends the name of a shard."""
    plain = _HASH.sub("", name)
    return tuple(word for word in words(plain) if not word.isdigit())


def _check_none_missed(parts: Sequence[Part], found: Sorted, listings: Sequence[Listing]) -> None:
    """A file that is named for a split which nothing else gives must not be passed over."""
    given = {part.split or "train" for part in parts}
    reasons = found.unread | {
        each.name: f"Cannot read {each.name}: its rows are not images." for each in listings
    }
    suffixes = {posixpath.splitext(part.name)[1] for part in parts}
    for name, reason in reasons.items():
        split = split_named(posixpath.basename(name))
        if split and split not in given and posixpath.splitext(name)[1] in suffixes:
            raise DigitflowError(
                f"{reason}\nCorrect it, or choose the other files with --set data.files=PATTERN."
            )
