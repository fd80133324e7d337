"""Walks over images a block at a time, so that memory does not grow with the data."""

import math
from collections.abc import Iterator

import numpy as np

from .job import Progress, no_progress

_PIXELS = 2**21


def blocks(
    images: np.ndarray, progress: Progress = no_progress, note: str = "", most: int = 4096
) -> Iterator[slice]:
    """Slices that cover the images, each of about two million pixels and at most `most` images."""
    size = max(1, min(most, _PIXELS // math.prod(images.shape[1:])))
    for start in range(0, len(images), size):
        progress(start, len(images), note)
        yield slice(start, min(start + size, len(images)))
