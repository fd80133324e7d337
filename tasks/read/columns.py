"""Which of a table's columns hold the pixels, the label, an id and the split."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import DigitflowError, nearest
from ..ordering import natural
from ..unpacked import is_picture
from . import Data
from .labels import best_named, flags, is_one_hot, likeliest_label
from .names import is_id_name, label_rank, split_in_cell, words
from .shape import fits_an_image
from .table import Table

_DIGITS = re.compile(r"[0-9]+")
_GRID = re.compile(r"([0-9]+)x([0-9]+)")
_SPLIT_WORDS = {"split", "usage", "set", "subset", "partition", "valid", "dataset"}
_EDGE = 8
_MOST_ONE_HOT = 1000


@dataclass(frozen=True)
class Roles:
    pixels: list[int]

    label: list[int]
    """None, one, or the several of a one-hot label."""

    id: int | None
    split: int | None


def find_roles(table: Table, data: Data) -> Roles:
    columns = list(range(len(table.names)))
    while columns and not table.names[columns[-1]] and table.kind(columns[-1]) == "empty":
        columns.pop()
    while columns and not table.names[columns[0]] and table.kind(columns[0]) == "empty":
        columns.pop(0)
    stated = _stated_label(table, columns, data.label)
    rest = [column for column in columns if column not in stated]
    pixels, found = _single_column(table, rest) or _by_name(table, rest, data), []
    if not pixels:
        pixels, found = _by_place(table, rest, data, bool(stated))
    taken = {*pixels, *found}
    extras = [column for column in rest if column not in taken]
    split = next((column for column in extras if _is_split(table, column)), None)
    ids = [column for column in extras if column != split and _is_id(table, column)]
    left = [column for column in extras if column != split and column not in ids]
    label = [] if data.label == "none" else stated or found or _choose_label(table, left)
    named = [column for column in ids if "id" in words(table.names[column])]
    return Roles(pixels, label, next(iter(named or ids), None), split)


def grid_shape(names: Sequence[str]) -> tuple[int, int] | None:
    """From names such as 1x1 to 28x28."""
    places = [found.groups() for name in names if (found := _GRID.fullmatch(name))]
    height, width = (len({place[axis] for place in places}) for axis in (0, 1))
    return (height, width) if height * width == len(names) else None


def _choose_label(table: Table, columns: list[int]) -> list[int]:
    """Among columns that hold neither pixels nor ids."""
    if len(columns) <= 1 or _is_one_hot(table, columns):
        return columns
    best = best_named(table.names, columns)
    return best if _is_one_hot(table, best) else [likeliest_label(table.name, table.names, columns)]


def _stated_label(table: Table, columns: list[int], label: str | None) -> list[int]:
    """A test file may lack the column that the setting names."""
    if label in (None, "none"):
        return []
    names = {name.casefold(): column for column, name in enumerate(table.names) if name}
    if label.casefold() in names:
        return [names[label.casefold()]]
    if label in ("first", "last"):
        ordered = columns if label == "first" else columns[::-1]
        return [next(column for column in ordered if not is_id_name(table.names[column]))]
    if names and not any(label_rank(name) for name in names):
        return []
    hint = (
        nearest(label, [name for name in table.names if name])
        if names
        else "It has no header: say first or last."
    )
    raise DigitflowError(f"data.label is {label}, but {table.name} has no such column. {hint}")


def _single_column(table: Table, columns: list[int]) -> list[int]:
    """The one that holds whole images, as pictures or as the longest lists."""
    if len(columns) > 100:
        return []
    if pictures := [column for column in columns if table.kind(column) == "picture"]:
        return pictures[:1]
    lists = [column for column in columns if table.kind(column) == "list"]
    return sorted(lists, key=lambda column: -max((each.size for each in table.sample(column)), default=0))[:1]


def _by_name(table: Table, columns: list[int], data: Data) -> list[int]:
    """The largest family of numbered names, such as pixel0 to pixel783, or three equal ones for colour."""
    families: dict[str, list[int]] = defaultdict(list)
    for column in columns:
        family, numbers = _DIGITS.subn("#", table.names[column])
        if numbers and not family.endswith("#.#"):  # As pandas and R mark the repeats in a first image.
            families[family].append(column)
    most = max(map(len, families.values()), default=0)
    largest = [family for family in families.values() if len(family) == most]
    pixels = sorted(column for family in largest for column in family)
    names = [table.names[column] for column in pixels]
    is_grid = grid_shape(names)
    if 2 * len(pixels) < len(columns) or not (fits_an_image(len(pixels), data) or is_grid):
        return []
    # Some tools sort columns as text, which puts pixel10 before pixel2. But x3_y0 may well follow x2_y0.
    if len(largest) == 1 and (is_grid or names == sorted(names) or len(_DIGITS.findall(names[0])) == 1):
        return sorted(pixels, key=lambda column: natural(table.names[column]))
    return pixels


def _by_place(table: Table, columns: list[int], data: Data, has_label: bool) -> tuple[list[int], list[int]]:
    """The pixels, and the label if only its place marks it."""
    edges = {*columns[:_EDGE], *columns[-_EDGE:]}
    named = {
        column for column in columns if label_rank(table.names[column]) or is_id_name(table.names[column])
    }
    others = named | {column for column in edges if table.kind(column) == "text"}
    has_label = has_label or any(not _is_id(table, each) and not _is_split(table, each) for each in others)
    numbers = [column for column in columns if column not in others]
    if (
        len(numbers) > 2
        and not fits_an_image(len(numbers), data)
        and _is_index(table, numbers, data, has_label)
    ):
        numbers = numbers[1:]
    if has_label or fits_an_image(len(numbers), data):
        return numbers, []
    if fits_an_image(len(numbers) - 1, data):
        first = _label_is_first(table, numbers)
        return (numbers[1:], numbers[:1]) if first else (numbers[:-1], numbers[-1:])
    for count in range(2, min(_MOST_ONE_HOT, len(numbers) - 3)):
        for pixels, label in ((numbers[:-count], numbers[-count:]), (numbers[count:], numbers[:count])):
            if fits_an_image(len(pixels), data) and _is_one_hot(table, label):
                return pixels, label
    return numbers, []


def _is_index(table: Table, numbers: list[int], data: Data, has_label: bool) -> bool:
    """Whether the first of these columns counts rows. A few rows may well have a different label each."""
    values = np.array(table.sample(numbers[0]))
    if len(np.unique(values)) < len(values) or (values % 1).any():
        return False
    if fits_an_image(len(numbers) - 1, data):
        return has_label or len(values) > 62
    return len(values) > 2


def _label_is_first(table: Table, numbers: list[int]) -> bool:
    """A corner pixel is like its neighbour, and a label is not."""
    ends = [np.array([table.sample(column) for column in pair]) for pair in (numbers[:2], numbers[:-3:-1])]
    ends = [pair[:, np.isfinite(pair).all(axis=0)] for pair in ends]
    first, last = (_strangeness(*pair) for pair in ends)
    low, high = sorted((first, last))
    if high > 0 and (low == 0 or (high >= 0.3 and high >= 3 * low)):
        return first > last
    first, last = (len(np.unique(pair[0])) for pair in ends)
    if low >= 0.3 and min(first, last) > 1 and max(first, last) >= 2 * min(first, last):
        return first < last
    raise DigitflowError(
        f"{table.name} has one column more than its pixels, and its first or its last could be the label.\n"
        "Say which with --set data.label=first or --set data.label=last."
    )


def _strangeness(values: np.ndarray, neighbours: np.ndarray) -> float:
    if not len(values) or (values % 1).any():
        return 0
    if (
        len(values) >= 20
        and values.std()
        and neighbours.std()
        and np.corrcoef(values, neighbours)[0, 1] > 0.8
    ):
        return 0
    return float((values != neighbours).mean())


def _is_one_hot(table: Table, columns: list[int]) -> bool:
    cells = []
    for column in columns:
        if table.kind(column) == "list" or np.mean(np.array(found := flags(table.sample(column))) > 1) > 0.1:
            return False
        cells.append(found)
    return len(cells) > 1 and is_one_hot(np.array(cells).T)


def _is_id(table: Table, column: int) -> bool:
    name = table.names[column]
    if label_rank(name) or table.kind(column) in ("list", "picture"):
        return False
    values = list(map(str, table.sample(column)))
    is_unique = len(set(values)) == len(values)
    is_index = column == 0 and table.kind(column) == "number" and len(values) > 2
    if is_id_name(name) or all(map(is_picture, values)):
        return True
    return is_unique and (len(values) > 62 or (is_index and not name))


def _is_split(table: Table, column: int) -> bool:
    name = table.names[column]
    return bool(_SPLIT_WORDS & set(words(name))) and all(
        split_in_cell(name, cell) for cell in table.sample(column)
    )
