"""What every reader gives: parts of the dataset, each of which yields its images in blocks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from ..pictures import Size

BLOCK_PIXELS = 2**21


class Fault(NamedTuple):
    kind: Literal["unreadable", "ragged", "missing"]
    detail: str


@dataclass
class Block:
    images: np.ndarray
    """(count, height, width, channels), in any type of number. One with a fault holds its place."""

    origins: Sequence[str]
    labels: Sequence[str | None]
    faults: dict[int, Fault] = field(default_factory=dict)

    ids: Sequence[str] | None = None
    """What a submission would call each image."""

    sizes: Sequence[Size] | None = None
    """Of pictures, before they were resized."""


@dataclass
class Part:
    """One file's or folder's share of a split."""

    name: str

    split: str | None
    """As the source names it."""

    labelled: bool

    blocks: Callable[[Size], Iterator[Block]]
    """Takes the size to decode pictures to. Arrays come as they are."""

    sizes: Sequence[Size]
    """Its images' size, or a sample of their sizes."""

    description: str
    """How it was understood, for the user."""

    count: int
    """For text, an estimate."""

    pixel_range: tuple[float, float] | None = None
    """Where the format sets one."""

    columns: Sequence[str] = ()
    """The table column behind each value of a flattened image."""

    is_table: bool = False

    mismatch: str | None = None
    """Says so if it has more labels than images, or fewer."""


def block_length(pixels_each: int) -> int:
    return max(1, min(4096, BLOCK_PIXELS // max(1, pixels_each)))
