"""The leading components of wide images by randomised subspace iteration, with no covariance matrix."""

import numpy as np

from ..blocks import blocks
from ..job import Progress, no_progress
from .basis import Analysis, Basis, deviation, typical_row

_SPARE_DIRECTIONS = 30
_ROUGH_IMAGES = 3000
_ROUGH_PASSES = 2
_FULL_PASSES = 2


def analyse(rows: np.ndarray, count: int, progress: Progress = no_progress) -> Analysis:
    """The first `count` components of `rows` (images, features). Passes over a sample find the way first."""
    mean, variance = _moments(rows, progress)
    scales = np.stack([np.ones_like(mean), deviation(variance)])[:, :, None].astype(np.float32)
    width = min(count + _SPARE_DIRECTIONS, *rows.shape)
    reached = np.random.default_rng(0).standard_normal((2, len(mean), width), np.float32)
    directions = reached
    sample = rows[:: max(1, len(rows) // _ROUGH_IMAGES)]
    for part in [sample] * _ROUGH_PASSES + [rows] * _FULL_PASSES:
        directions = np.linalg.qr(reached).Q
        # Both analyses ride on each pass, side by side.
        product = _times_covariance(part, mean, np.hstack([*directions / scales]), progress)
        reached = np.stack(np.hsplit(product, 2)) / scales
    centred, standardised = (
        Basis.from_eigenpairs(mean, variance, scale[:, 0], *_nystrom(before, after, count))
        for scale, before, after in zip(scales, directions, reached, strict=True)
    )
    return Analysis(centred, standardised, variance)


def _moments(rows: np.ndarray, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    origin = typical_row(rows)
    sums, squares = np.zeros((2, len(origin)))
    for block in blocks(rows, progress, "variance"):
        shifted = rows[block] - origin
        sums += shifted.sum(axis=0)
        squares += np.einsum("ij,ij->j", shifted, shifted)
    offset = sums / len(rows)
    return origin + offset, squares / len(rows) - offset**2


def _times_covariance(
    rows: np.ndarray, mean: np.ndarray, vectors: np.ndarray, progress: Progress
) -> np.ndarray:
    product, centre = np.zeros_like(vectors), mean.astype(np.float32)
    for block in blocks(rows, progress, "leading components"):
        centred = rows[block] - centre
        product += centred.T @ (centred @ vectors)
    return product / len(rows)


def _nystrom(directions: np.ndarray, reached: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Eigenpairs of C from Q and CQ, as those of CQ (QᵀCQ)⁻¹ (CQ)ᵀ: worth about one more pass."""
    reached = reached.astype(np.float64)
    values, rotation = np.linalg.eigh(directions.T @ reached)
    weights = np.where(values > 1e-6 * values[-1], 1 / deviation(values), 0)
    vectors, roots, _ = np.linalg.svd(reached @ (rotation * weights), full_matrices=False)
    return roots[:count] ** 2, vectors.T[:count]
