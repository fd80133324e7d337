"""Turns a table into parts of the dataset."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..errors import DigitflowError
from ..pictures import Size
from . import Data
from .columns import Roles, find_roles, grid_shape
from .decoding import Picture, decoded, survey
from .labels import flags, from_one_hot, label_texts, one_hot_names
from .names import is_id_name, split_in_cell, split_of
from .part import Block, Part
from .shape import Shape, find_shape, fits_an_image
from .table import Rows, Table

_UNKNOWN = {None, "?", "-1", "NA"}


def table_parts(table: Table, data: Data, training: Table | None = None) -> list[Part]:
    """One, or one for each split that a column names. `training` shows what a test file's columns mean."""
    split = split_of(table.name)
    if data.label in ("first", "last") and _has_only_pixels(table, data):
        data = data.model_copy(update={"label": "none"})
    roles = find_roles(table, data)
    if split not in (None, "train") and len(roles.label) == 1:
        [column] = roles.label
        if _has_no_answers(table, column):
            roles = replace(roles, label=[])
        elif training and _is_other_column(table, column, training, data):
            roles = replace(roles, label=[], id=roles.id if table.names[column] else column)
    if not roles.pixels:
        raise DigitflowError(f"{table.name} has no columns of pixels.")
    if table.kind(roles.pixels[0]) == "picture":
        shape, columns, images = None, [], "encoded pictures"
        sizes = survey(
            [Picture("", partial(bytes, content or b"")) for content in table.sample(roles.pixels[0])]
        )
    else:
        shape = _shape(table, roles.pixels, data)
        columns, images, sizes = _column_names(table, roles.pixels, shape), str(shape), [shape.size]
    return [
        Part(
            table.name,
            each or split,
            bool(roles.label),
            partial(_blocks, table, roles, shape, each),
            sizes,
            f"{images}, {_describe_label(table, roles.label)}; {table.description}",
            count,
            pixel_range=None if shape else (0, 255),
            columns=columns,
            is_table=True,
        )
        for each, count in _splits(table, roles).items()
    ]


def _has_only_pixels(table: Table, data: Data) -> bool:
    """And perhaps an id, as a test file has."""
    return fits_an_image(sum(not is_id_name(name) for name in table.names), data)


def _has_no_answers(table: Table, column: int) -> bool:
    """A test file may keep the label's column and fill it with blanks, ? or -1."""
    return table.kind(column) != "list" and _UNKNOWN.issuperset(label_texts(table.sample(column)))


def _is_other_column(table: Table, column: int, training: Table, data: Data) -> bool:
    """Whether what a test file has left over is an index, or a column that is not the label in training."""
    known = find_roles(training, data)
    if (name := table.names[column]) and not name.isdigit():
        return name in training.names and training.names.index(name) not in known.label
    if column or data.label or len(set(map(str, cells := table.sample(column)))) < len(cells):
        return False
    if known.id == 0 and len(table.names) == len(training.names) - len(known.label):
        return True
    if table.kind(column) == "number" and len(cells) > 2 and (np.diff(cells) == 1).all():
        raise DigitflowError(
            f"The first column of {table.name} counts its rows, so it could be an index or the label.\n"
            "Remove it if it is an index, or else say so with --set data.label=first."
        )
    return False


def _shape(table: Table, pixels: list[int], data: Data) -> Shape:
    if table.kind(pixels[0]) == "list":
        lists = table.sample(pixels[0])
        lengths = Counter(each.shape for each in lists).most_common(1)[0][0] if lists else (0,)
        return find_shape(
            table.name, lengths, np.array([each for each in lists if each.shape == lengths]), data
        )
    lengths = grid_shape([table.names[column] for column in pixels]) or (len(pixels),)
    return find_shape(table.name, lengths, table.values(pixels), data)


def _column_names(table: Table, pixels: list[int], shape: Shape) -> list[str]:
    if len(pixels) == 1:
        return []
    return [table.names[column] or str(column + 1) for column in shape.arrange(np.array(pixels)).ravel()]


def _describe_label(table: Table, label: list[int]) -> str:
    names = [table.names[column] or str(column + 1) for column in label]
    if len(label) != 1:
        return f"labelled one-hot by columns {names[0]} to {names[-1]}" if label else "with no labels"
    place = {0: "the first column", len(table.names) - 1: "the last column"}.get(label[0])
    is_named = table.names[label[0]] and not table.names[label[0]].isdigit()
    return f"labelled by {f'the column “{names[0]}”' if is_named or not place else place}"


def _splits(table: Table, roles: Roles) -> dict[str | None, int]:
    if roles.split is None:
        return {None: table.count}
    every = table.rows(roles.pixels, [roles.split])
    return Counter(split for rows in every for split in _row_splits(table, roles.split, rows))


def _row_splits(table: Table, column: int, rows: Rows) -> list[str]:
    """A ragged row has no cells, and counts as train."""
    splits = [split_in_cell(table.names[column], cell) for cell in rows.cells[column]]
    for row, split in enumerate(splits):
        if not split and row not in rows.faults:
            raise DigitflowError(
                f"{rows.origins[row]}, column {table.names[column]}: “{rows.cells[column][row]}” is not "
                "train, valid or test. Correct it."
            )
    return [split or "train" for split in splits]


def _blocks(
    table: Table, roles: Roles, shape: Shape | None, split: str | None, size: Size
) -> Iterator[Block]:
    others = [column for column in (*roles.label, roles.id, roles.split) if column is not None]
    read_labels = _labeller(table, roles.label)
    for rows in table.rows(roles.pixels, others):
        labels = read_labels(rows)
        ids = [""] * len(labels) if roles.id is None else [str(cell) for cell in rows.cells[roles.id]]
        kept = range(len(labels))
        if roles.split is not None:
            kept = [row for row, each in enumerate(_row_splits(table, roles.split, rows)) if each == split]
        if not shape:
            contents = [partial(bytes, rows.pixels[row] or b"") for row in kept]
            pictures = [
                Picture(rows.origins[row], read, labels[row], ids[row])
                for row, read in zip(kept, contents, strict=True)
            ]
            yield from decoded(pictures, size)
        elif kept:
            pixels = np.asarray(rows.pixels)
            images = shape.arrange(pixels if len(kept) == len(pixels) else pixels[kept])
            faults = {place: rows.faults[row] for place, row in enumerate(kept) if row in rows.faults}
            origins = [rows.origins[row] for row in kept]
            yield Block(images, origins, [labels[row] for row in kept], faults, [ids[row] for row in kept])


def _labeller(table: Table, label: list[int]) -> Callable[[Rows], Sequence[str | None]]:
    if not label:
        return lambda rows: [None] * len(rows.origins)
    if len(label) > 1:
        names = one_hot_names([table.names[column] for column in label])
        return lambda rows: from_one_hot(np.array([flags(rows.cells[column]) for column in label]).T, names)
    if table.kind(label[0]) == "list":
        return lambda rows: [_hot_place(cell) for cell in rows.cells[label[0]]]
    given = table.class_names(label[0])
    names = dict(zip(map(str, range(len(given))), label_texts(given), strict=True)) if given else None
    return lambda rows: [
        names.get(text or "") if names else text for text in label_texts(rows.cells[label[0]])
    ]


def _hot_place(cell: Any) -> str | None:
    """A label that is a list: one-hot, or of one item."""
    items = cell.strip("[]() ").replace(",", " ").split() if isinstance(cell, str) else cell or [None]
    return label_texts(items)[0] if len(items) == 1 else from_one_hot(np.array([flags(items)]))[0]
