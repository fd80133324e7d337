"""A quadratic classifier: one Gaussian for each class."""

from dataclasses import dataclass

import numpy as np

from ..calibration import rule_out

_AMPLE = 20  # With this many images for each dimension, a covariance needs no help.
_RIDGE = 1e-6
_LONG_ODDS = 4
_CACHED_VALUES = 2**20


@dataclass(frozen=True)
class Quadratic:
    whiteners: np.ndarray
    """(dimensions, classes, dimensions): for each class, the map that makes its Gaussian a unit sphere."""

    centres: np.ndarray
    """(classes, dimensions), each under its class's whitener."""

    biases: np.ndarray
    """The logarithm of each class's density at its centre, times its prior."""

    counts: np.ndarray

    def logits(self, points: np.ndarray) -> np.ndarray:
        """Each class's log-odds against the likeliest, with long odds shortened and the order kept.

        Real classes have heavier tails than Gaussians, whose odds of e**100 no one temperature could mend.
        """
        flat = self.whiteners.reshape(len(self.whiteners), -1)
        squares = np.empty((len(points), len(self.counts)), np.float32)
        size = max(32, _CACHED_VALUES // self.centres.size)
        for start in range(0, len(points), size):
            offsets = (points[start : start + size] @ flat).reshape(-1, *self.centres.shape)
            offsets -= self.centres
            squares[start : start + size] = np.einsum("ncd,ncd->nc", offsets, offsets)
        absent = self.counts == 0
        odds = rule_out(self.biases - squares / 2, absent)
        return np.where(absent, odds, np.arcsinh(odds / _LONG_ODDS))


def fit_quadratic(points: np.ndarray, labels: np.ndarray, classes: int) -> Quadratic:
    """A small class borrows from the covariance pooled over all classes, and a small pool from a sphere."""
    dimensions = points.shape[1]
    counts = np.bincount(labels, minlength=classes)
    means, scatters = np.zeros((classes, dimensions)), np.zeros((classes, dimensions, dimensions))
    for label in np.flatnonzero(counts):
        members = points[labels == label].astype(np.float64)
        means[label] = members.mean(axis=0)
        members -= means[label]
        scatters[label] = members.T @ members
    freedoms = np.maximum(counts - 1, 0)
    sphere = np.eye(dimensions) * (
        np.einsum("nd,nd->", points, points, dtype=np.float64) / points.size or 1.0
    )
    pooled = _shrink(scatters.sum(axis=0), freedoms.sum(), sphere)

    whiteners, biases = np.empty((dimensions, classes, dimensions), np.float32), np.empty(classes, np.float32)
    for label in range(classes):
        factor = np.linalg.cholesky(_shrink(scatters[label], freedoms[label], pooled) + _RIDGE * sphere)
        whiteners[:, label] = np.linalg.inv(factor).T
        biases[label] = np.log(max(counts[label], 1)) - np.log(factor.diagonal()).sum()
    centres = np.einsum("ci,ico->co", means, whiteners).astype(np.float32)
    return Quadratic(whiteners, centres, biases, counts)


def _shrink(scatter: np.ndarray, freedom: int, towards: np.ndarray) -> np.ndarray:
    """A covariance, as if some more images had been drawn from `towards`: fewer as the real ones grow."""
    borrowed = max(0, len(scatter) - freedom / _AMPLE)
    return (scatter + borrowed * towards) / (freedom + borrowed)
