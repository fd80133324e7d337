"""Which images and classes a figure shows, when it cannot show them all."""

import numpy as np


def examples_of(labels: np.ndarray, label: int, count: int) -> np.ndarray:
    """The places of up to `count` images of a class, spread evenly, since data often comes sorted."""
    places = np.flatnonzero(labels == label)
    return places[np.linspace(0, len(places) - 1, min(count, len(places))).astype(int)]


def first_of(shown: int, total: int) -> str:
    """A sentence to end a caption with, if some classes were left out."""
    return f" These are the first {shown:,} of {total:,} classes." if shown < total else ""
