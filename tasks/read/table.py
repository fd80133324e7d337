"""What a table offers, whether it is text or Parquet."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np

from .part import Fault

Kind = Literal["number", "text", "list", "picture", "empty"]


@dataclass
class Rows:
    origins: list[str]

    pixels: np.ndarray | list[bytes | None]
    """A row of numbers for each image, or its encoded picture."""

    cells: Mapping[int, list[Any]]
    """The other columns that were asked for."""

    faults: dict[int, Fault] = field(default_factory=dict)


class Table(Protocol):
    name: str

    names: list[str]
    """Empty for a column that has none."""

    count: int
    """Its rows; for text, an estimate."""

    description: str

    def kind(self, column: int) -> Kind: ...

    def sample(self, column: int) -> list[Any]:
        """Cells from all over the table, since it may be sorted by class. Numbers are floats."""
        ...

    def values(self, columns: Sequence[int]) -> np.ndarray:
        """A few rows of many columns of numbers."""
        ...

    def class_names(self, column: int) -> list[str] | None:
        """What the numbers in a label column stand for, if the file says."""
        ...

    def rows(self, pixels: Sequence[int], others: Sequence[int]) -> Iterator[Rows]: ...


def gather(lists: Sequence[np.ndarray | None], length: int) -> tuple[np.ndarray, dict[int, Fault]]:
    """Lists of pixels as one array, and a fault for each that is not of the usual length."""
    faults = {
        row: Fault("ragged", f"has {0 if each is None else len(each):,} pixels, the others {length:,}")
        for row, each in enumerate(lists)
        if each is None or len(each) != length
    }
    blank = np.zeros(length, np.uint8)
    return np.array([blank if row in faults else each for row, each in enumerate(lists)]), faults
