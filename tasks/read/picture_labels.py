"""Labels for pictures, from tables that name them."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..errors import DigitflowError
from ..unpacked import is_picture
from .labels import composed
from .listing import Listing
from .names import label_rank, split_in_cell, split_of

_SAMPLED = 200


class Entry(NamedTuple):
    label: str | None
    split: str | None
    listing: str


def picture_labels(names: Sequence[str], listings: Sequence[Listing], label: str | None) -> dict[str, Entry]:
    """What the listings say of each picture that they name."""
    index, entries = _Index(names), {}
    for listing in listings:
        for name, entry in _entries(listing, index, label):
            if (earlier := entries.setdefault(name, entry)).label != entry.label:
                raise DigitflowError(
                    f"{name} is labelled {earlier.label} in {earlier.listing} and {entry.label} in "
                    f"{entry.listing}.\nKeep one label for each picture."
                )
    return entries


class _Index:
    """Finds a picture by its path or the end of it, with or without the suffix."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names: dict[str, list[str]] = {}
        for name in names:
            self._names.setdefault(_key(name), []).append(name)

    def find(self, cell: str, listing: str) -> str | None:
        path = composed(cell.replace("\\", "/")).removeprefix("./")
        found = self._names.get(_key(path), [])
        # Of namesakes, take the one that shares most of the path, then the listing's split and folder.
        for fits in (
            lambda name: _ends_alike(_stem(name), _stem(path)),
            lambda name: composed(name).endswith(posixpath.splitext(path)[1]),
            lambda name: split_of(posixpath.dirname(name)) == split_of(listing),
            lambda name: name.startswith(f"{posixpath.dirname(listing)}/"),
        ):
            if len(found) > 1:
                found = list(filter(fits, found)) or found
        return found[0] if len(found) == 1 else None


def _key(path: str) -> str:
    """A spreadsheet saves the id 0042 as 42."""
    stem = _stem(posixpath.basename(path))
    return (stem.lstrip("0") or "0") if stem.isdigit() else stem


def _stem(path: str) -> str:
    return composed(posixpath.splitext(path)[0] if is_picture(path) else path)


def _ends_alike(one: str, other: str) -> bool:
    return f"/{one}".endswith(f"/{other}") or other.endswith(f"/{one}")


def _entries(listing: Listing, index: _Index, stated: str | None) -> Iterator[tuple[str, Entry]]:
    """A picture that the source lacks goes by the name in its row."""
    rows, key = listing.rows, _naming_column(listing, index)
    if key is None:
        return
    has_header = not index.find(rows[0][key], listing.name) and not is_picture(rows[0][key])
    header, body = (rows[0], rows[1:]) if has_header else ([""] * len(rows[0]), rows)
    columns = {column: cells for column, cells in enumerate(zip(*body, strict=True)) if any(cells)}
    del columns[key]
    split = next((each for each in columns if _names_splits(header[each], columns[each])), None)
    spare = {column: cells for column, cells in columns.items() if column != split}
    for row, label in zip(body, listing.labels(header, spare, stated) or [None] * len(body), strict=True):
        if name := index.find(row[key], listing.name):
            own = split_of(listing.name) if split is None else split_in_cell(header[split], row[split])
            yield name, Entry(label, own, listing.name)
        else:
            yield row[key], Entry(label, None, listing.name)


def _naming_column(listing: Listing, index: _Index) -> int | None:
    """The one that names the pictures. Bare numbers may match by chance, so suffixes count most."""
    sample = listing.rows[:: 1 + len(listing.rows) // _SAMPLED]
    merits = []
    for cells in zip(*sample, strict=True):
        found = len({index.find(cell, listing.name) for cell in cells} - {None})
        merits.append((bool(found) and any(map(is_picture, cells)), found, bool(cells[0])))
    _, found, _ = best = max(merits)
    return merits.index(best) if found and 2 * found >= len(sample) - 1 else None


def _names_splits(name: str, cells: Sequence[str]) -> bool:
    return not label_rank(name) and all(split_in_cell(name, cell) for cell in cells)
