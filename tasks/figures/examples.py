"""Which images and classes a figure shows, when it cannot show them all."""

import numpy as np


def spread(items: np.ndarray, most: int) -> list[int]:
    """Up to `most` of them, evenly spaced, since neighbours in sorted data are alike."""
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)].tolist()


def examples_of(labels: np.ndarray, label: int, most: int) -> list[int]:
    """The places of some images of a class."""
    return spread(np.flatnonzero(labels == label), most)


def some_of(shown: int, total: int) -> str:
    """A sentence to end a caption with, if some classes were left out."""
    return f" These are {shown:,} of the {total:,} classes." if shown < total else ""
