"""Labels for the rows of a table or an array, from a file such as y_train.csv."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..pictures import Size
from .dialect import is_number
from .labels import mismatch, rival_labels
from .listing import Listing
from .names import label_rank, split_of, words
from .part import Block, Part


def with_row_labels(part: Part, listings: Sequence[Listing], stated: str | None) -> Part:
    """Rows are matched by id where both files have the same ids, and otherwise by their order."""
    fitting = [each for each in listings if _is_named_for(each, part)]
    if part.labelled or not part.count or not fitting or stated == "none":
        return part
    ids = [each for block in part.blocks(part.sizes[0]) for each in block.ids or [""] * len(block.images)]
    listing = _only(fitting, part, len(ids))
    header, body = _header_and_body(listing.rows, len(ids))
    columns = {column: cells for column, cells in enumerate(zip(*body, strict=True)) if any(cells)}
    unique = set(ids) if len(set(ids)) == len(ids) else None
    key = next((column for column in columns if set(columns[column]) == unique), None)
    keys: Sequence[str] = () if key is None else columns.pop(key)
    labels = listing.labels(header, columns, stated) or []
    if len(keys) == len(labels) == len(ids):
        by_id: dict[str, str | None] = dict(zip(keys, labels, strict=True))
        labels = [by_id[each] for each in ids]
    return replace(
        part,
        labelled=True,
        blocks=partial(_labelled, part, labels),
        description=part.description.replace("with no labels", f"labelled by {listing.name}"),
        mismatch=mismatch(part.name, len(ids), listing.name, len(labels)),
    )


def _is_named_for(listing: Listing, part: Part) -> bool:
    """y_test.csv is named for the test images, but y_test_pred.csv holds guesses."""
    own = set(words(posixpath.basename(listing.name)))
    is_labels = any(map(label_rank, own)) and not own & {"pred", "predicted"}
    return is_labels and (split_of(listing.name) or "train") == (part.split or "train")


def _only(listings: Sequence[Listing], part: Part, images: int) -> Listing:
    """A short list of the classes may lie beside the labels."""
    listings = [each for each in listings if len(each.rows) >= images] or listings
    listings = [each for each in listings if split_of(each.name) == part.split] or listings
    if len(listings) > 1:
        raise rival_labels(part.name, (each.name for each in listings))
    return listings[0]


def _header_and_body(rows: list[list[str]], images: int) -> tuple[list[str], list[list[str]]]:
    first, *rest = rows
    is_text = not is_number(first[-1]) and all(row[-1] != first[-1] for row in rest)
    is_numbered = first[-1] == str(sum(map(bool, first)) - 1)  # As pandas heads columns that have no names.
    has_header = is_text or (is_numbered and len(rest) == images)
    return (first, rest) if has_header else ([""] * len(first), rows)


def _labelled(part: Part, labels: Sequence[str | None], size: Size) -> Iterator[Block]:
    left = iter(labels)
    return (replace(block, labels=[next(left, None) for _ in block.origins]) for block in part.blocks(size))
