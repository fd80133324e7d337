"""Small tables that lie beside the images: labels for pictures, labels for rows, and a sample submission."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import DigitflowError
from ..pictures import Size
from ..unpacked import is_picture
from ..wording import counted, listed
from .dialect import all_rows, is_number
from .labels import composed, flags, from_one_hot, is_one_hot, label_texts, one_hot_names
from .names import is_id_name, label_rank, split_in_cell, split_of, words
from .part import Block, Part


@dataclass(frozen=True)
class Listing:
    name: str
    path: Path
    separator: str

    @cached_property
    def rows(self) -> list[list[str]]:
        """Of one width, from the header on."""
        rows = all_rows(self.name, self.path, self.separator)
        filled = Counter(sum(map(bool, row)) for row in rows[::-1]).most_common(1)[0][0]
        start = next(
            place
            for place, row in enumerate(rows)
            if 2 * sum(map(bool, row)) > filled or filled == 2 and place == 0 and not row[0]
        )
        width = max(map(len, rows[start:]))
        return [row + [""] * (width - len(row)) for row in rows[start:]]

    @property
    def is_submission(self) -> bool:
        """Its labels are guesses or placeholders."""
        name = posixpath.basename(self.name).lower()
        return "submi" in name or bool({"predictions", "prediction", "preds"} & set(words(name)))


class Entry(NamedTuple):
    label: str | None
    split: str | None
    listing: str


class PictureIndex:
    """Finds a picture by its path or the end of it, with or without the suffix."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names: dict[str, list[str]] = {}
        for name in names:
            self._names.setdefault(_stem(posixpath.basename(name)), []).append(name)

    def find(self, cell: str, listing: str) -> str | None:
        path = composed(cell.replace("\\", "/")).removeprefix("./")
        found = self._names.get(_stem(posixpath.basename(path)), [])
        # Of namesakes, take the one that shares most of the path, then the listing's split and folder.
        for fits in (
            lambda name: (
                f"/{_stem(name)}".endswith(f"/{_stem(path)}") or _stem(path).endswith(f"/{_stem(name)}")
            ),
            lambda name: composed(name).endswith(posixpath.splitext(path)[1]),
            lambda name: split_of(posixpath.dirname(name)) == split_of(listing),
            lambda name: name.startswith(f"{posixpath.dirname(listing)}/"),
        ):
            if len(found) > 1:
                found = list(filter(fits, found)) or found
        return found[0] if len(found) == 1 else None


def picture_labels(names: Sequence[str], listings: Sequence[Listing], label: str | None) -> dict[str, Entry]:
    """What the listings say of each picture that they name."""
    index, entries = PictureIndex(names), {}
    for listing in listings:
        for name, entry in _entries(listing, index, label):
            if (earlier := entries.setdefault(name, entry)).label != entry.label:
                raise DigitflowError(
                    f"{name} is labelled {earlier.label} in {earlier.listing} and {entry.label} in {entry.listing}.\n"
                    "Keep one label for each picture."
                )
    return entries


def with_row_labels(part: Part, listings: Sequence[Listing]) -> Part:
    """Labels a table from a file such as y_train.csv, row by row."""
    fitting = [
        each
        for each in listings
        if split_of(each.name) == part.split and any(map(label_rank, words(posixpath.basename(each.name))))
    ]
    if part.labelled or len(fitting) != 1:
        return part
    listing, count = fitting[0], sum(len(block.images) for block in part.blocks(part.sizes[0]))
    first, *rest = listing.rows
    has_header = not is_number(first[-1]) and all(row[-1] != first[-1] for row in rest)
    # pandas heads an unnamed column with 0.
    has_header |= len(rest) == count and (
        first == ["0"] or first[-1:] == [str(len(first) - 1 - (not first[0]))]
    )
    columns = list(zip(*(rest if has_header else listing.rows), strict=True)) or [()]
    hot = np.array([flags(column) for column in columns]).T
    labels = from_one_hot(hot) if is_one_hot(hot) else label_texts(columns[-1])
    mismatch = (
        f"{part.name} has {counted(count, 'image')}, but {listing.name} has {counted(len(labels), 'label')}"
    )
    return replace(
        part,
        labelled=True,
        blocks=partial(_labelled, part, labels),
        description=part.description.replace("with no labels", f"labelled by {listing.name}"),
        mismatch=mismatch if len(labels) != count else None,
    )


def _labelled(part: Part, labels: Sequence[str | None], size: Size | None) -> Iterator[Block]:
    left = iter(labels)
    return (replace(block, labels=[next(left, None) for _ in block.origins]) for block in part.blocks(size))


def _stem(path: str) -> str:
    return composed(posixpath.splitext(path)[0] if is_picture(path) else path)


def _entries(listing: Listing, index: PictureIndex, stated: str | None) -> Iterator[tuple[str, Entry]]:
    rows = listing.rows
    sample = rows[:: 1 + len(rows) // 200]
    named = [
        {index.find(row[column], listing.name) for row in sample} - {None} for column in range(len(rows[0]))
    ]
    suffixed = [sum(is_picture(row[column]) for row in sample) for column in range(len(named))]
    key = max(
        range(len(named)),
        key=lambda column: (
            bool(named[column] and suffixed[column]),
            len(named[column]),
            bool(rows[0][column]),
        ),
    )
    if 2 * len(named[key]) < len(sample) - 1 or not named[key]:
        return
    has_header = not index.find(rows[0][key], listing.name) and not is_picture(rows[0][key])
    header, body = (rows[0], rows[1:]) if has_header else ([""] * len(named), rows)
    columns = dict(enumerate(zip(*body, strict=True)))
    split = next(
        (
            c
            for c in columns
            if c != key
            and not label_rank(header[c])
            and all(split_in_cell(header[c], cell) for cell in columns[c])
        ),
        None,
    )
    spare = {column: cells for column, cells in columns.items() if column not in (key, split) and any(cells)}
    labels = _label_column(listing.name, header, spare, stated) or [None] * len(body)
    for row, label in zip(body, labels, strict=True):
        if name := index.find(row[key], listing.name):
            own = split_of(listing.name) if split is None else split_in_cell(header[split], row[split])
            yield name, Entry(label, own, listing.name)
        else:
            yield row[key], Entry(label, None, listing.name)


def _label_column(
    name: str, header: Sequence[str], columns: Mapping[int, Sequence[str]], stated: str | None
) -> list[str | None] | None:
    if stated and columns:
        places = {"first": min(columns), "last": max(columns)} | {
            header[each].casefold(): each for each in columns
        }
        if stated.casefold() not in places:
            raise DigitflowError(
                f"data.label is {stated}, but the columns of {name} are {listed(header, 10)}."
            )
        return label_texts(columns[places[stated.casefold()]])
    left = [each for each in columns if not is_id_name(header[each]) and (header[each] or not any(header))]
    if not left:
        return None
    if is_one_hot(hot := np.array([flags(columns[each]) for each in left]).T):
        return from_one_hot(hot, one_hot_names([header[each] for each in left]))
    best = [each for each in left if label_rank(header[each]) == max(label_rank(header[c]) for c in left)]
    if len(best) > 1:
        choices = listed([header[each] or f"column {each + 1}" for each in best], 6)
        raise DigitflowError(
            f"The label in {name} could be {choices}.\nName its column with --set data.label=NAME."
        )
    return label_texts(columns[best[0]])
