"""The files that `stack` writes and every model reads."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from .job import Folder

SPLITS = ("train", "valid", "test", "unlabelled")


@dataclass(frozen=True)
class Schema:
    """What an image and a label mean. Every model carries a copy, so that it predicts on its own."""

    shape: tuple[int, int, int]
    """Height, width, channels."""

    classes: tuple[str, ...]
    """A label is an index into these."""

    pixel_range: tuple[float, float]
    """The stored values that stand for 0 and 1."""

    mean: tuple[float, ...]
    """Per channel, over the training images on the 0..1 scale. So is `std`, which is never 0."""

    std: tuple[float, ...]

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(**{name: tuple(value) for name, value in fields.items()})

    def to_unit(self, images: np.ndarray) -> np.ndarray:
        """Stored pixels as float32 on the 0..1 scale."""
        low, high = self.pixel_range
        return (images.astype(np.float32) - np.float32(low)) / np.float32(high - low)


@dataclass(frozen=True)
class Split:
    images: np.ndarray
    """(count, height, width, channels): uint8 for 8-bit data, else float32. Mapped, so read it in blocks."""

    labels: np.ndarray
    """int64; -1 in `unlabelled`."""


def save_schema(folder: Path, schema: Schema) -> None:
    (folder / "dataset.json").write_bytes(json.dumps(asdict(schema), indent=2).encode())


def load_schema(folder: Folder) -> Schema:
    return Schema.from_json(json.loads((folder / "dataset.json").read_bytes()))


def load_split(folder: Folder, name: str) -> Split:
    """Every one of `SPLITS` is there, though it may hold no images."""
    return Split(
        np.load(folder / f"{name}.images.npy", mmap_mode="r"), np.load(folder / f"{name}.labels.npy")
    )
