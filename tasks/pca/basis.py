"""What a principal component analysis finds."""

from dataclasses import dataclass
from typing import Self

import numpy as np

# Directions with less than this share of the first one's variance are rounding error.
_NEGLIGIBLE = 1e-6


@dataclass(frozen=True)
class Basis:
    mean: np.ndarray
    scale: np.ndarray
    """What each pixel is divided by once its mean is taken off: 1, or its deviation if standardised."""

    components: np.ndarray
    """(count, features): unit eigenvectors, the largest first."""

    ratios: np.ndarray
    """Each component's share of all the variance. There may be more of these than of `components`."""

    @classmethod
    def from_eigenpairs(
        cls,
        mean: np.ndarray,
        variance: np.ndarray,
        scale: np.ndarray,
        values: np.ndarray,
        vectors: np.ndarray,
    ) -> Self:
        """Takes both largest first, the vectors as rows, and drops the vectors that carry no variance."""
        rank = np.count_nonzero(values > _NEGLIGIBLE * values[0])
        vectors = vectors[: max(rank, 1)]
        # An eigenvector's sign is arbitrary. Fixing it keeps the figures alike from one machine to the next.
        peaks = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=1, keepdims=True), axis=1)
        total = np.sum(variance / scale**2) or 1.0
        return cls(mean, scale, vectors * np.sign(peaks), np.maximum(values, 0) / total)


@dataclass(frozen=True)
class Analysis:
    centred: Basis
    standardised: Basis
    variance: np.ndarray
    """Of each pixel. Exactly 0 where the pixel is constant."""


def deviation(variance: np.ndarray) -> np.ndarray:
    """The scale that standardises pixels, leaving constant ones at 0."""
    return np.sqrt(np.where(variance > 0, variance, 1))


def typical_row(rows: np.ndarray) -> np.ndarray:
    """Each pixel's median over a sample.

    Sums of squares taken about it are accurate in float32, and exactly 0 for a constant pixel.
    """
    sample = rows[:: max(1, len(rows) // 64)]
    return np.sort(sample, axis=0)[len(sample) // 2].astype(np.float32)
