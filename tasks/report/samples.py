"""A look at the data itself: some images of each class, and one image as its numbers."""

from dataclasses import dataclass

import numpy as np

from ..figures.examples import examples_of, spread
from .data import Data

_MOST_CLASSES = 200
_WINDOW = 28
_LARGEST_NUMBER = 255


@dataclass(frozen=True)
class Sample:
    name: str
    count: int
    images: list[str]


@dataclass(frozen=True)
class NumberGrid:
    label: str
    origin: str

    cells: list[list[list[int]]]
    """For each pixel, the number to print and the grey level behind it."""

    stored: bool
    """Whether the numbers are the stored values, and not percentages of the pixel range."""

    cropped: bool


def class_samples(data: Data) -> list[Sample]:
    classes, labels = data.schema.classes, data.splits["train"].labels
    each = 10 * max(1, 8 // len(classes)) if len(classes) <= 12 else 2 if len(classes) <= 32 else 1
    return [
        Sample(
            classes[label],
            data.summary["class_counts"]["train"][label],
            [data.thumbnail("train", index) for index in examples_of(labels, label, each)],
        )
        for label in spread(np.arange(len(classes)), _MOST_CLASSES)
    ]


def number_grid(data: Data) -> NumberGrid:
    """The first channel of the first training image, or its middle if more would not be legible."""
    train = data.splits["train"]
    image = train.images[0, ..., 0]
    top, left = (max(0, (side - _WINDOW) // 2) for side in image.shape)
    window = image[top : top + _WINDOW, left : left + _WINDOW]
    unit = data.schema.to_unit(window).clip(0, 1)
    low, high = data.schema.pixel_range
    stored = low >= 0 and 1 < high <= _LARGEST_NUMBER and bool((window == np.rint(window)).all())
    numbers = window if stored else np.rint(unit * 100)
    cells = np.stack([numbers, np.rint(255 * (1 - unit))], axis=-1).astype(int).tolist()
    (origin,) = data.origins("train", [0])
    return NumberGrid(
        data.schema.classes[train.labels[0]], origin, cells, stored, window.shape != image.shape
    )
