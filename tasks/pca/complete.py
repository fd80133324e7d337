"""Every eigenvalue, standardised and centred, from one covariance matrix built in one pass."""

import numpy as np
from scipy.linalg import eigh, get_blas_funcs

from ..blocks import blocks
from ..job import Progress, no_progress
from .basis import Analysis, Basis, deviation, typical_row


def analyse(rows: np.ndarray, count: int, progress: Progress = no_progress) -> Analysis:
    """Of `rows` (images, features), keeping the first `count` eigenvectors."""
    mean, matrix = covariance(rows, progress)
    variance = matrix.diagonal()
    progress(0, 2, "eigenvectors")
    centred = decompose(mean, matrix, np.ones_like(mean), count)
    progress(1, 2, "eigenvectors")
    return Analysis(centred, decompose(mean, matrix, deviation(variance), count), variance)


def covariance(rows: np.ndarray, progress: Progress = no_progress) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the covariance matrix. Each block is multiplied in float32 and added up in float64."""
    origin = typical_row(rows)
    sums, products = np.zeros(len(origin)), np.zeros((len(origin), len(origin)))
    # All through scipy's BLAS: numpy ships another, and their two thread pools would fight for the cores.
    gemv, syrk = get_blas_funcs(("gemv", "syrk"), dtype=np.float32)
    for block in blocks(rows, progress, "covariance"):
        shifted = rows[block].astype(np.float32)
        shifted -= origin
        sums += gemv(1, shifted.T, np.ones(len(shifted), np.float32))
        products += syrk(1, shifted.T).T
    products += np.tril(products, -1).T
    offset = sums / len(rows)
    return origin + offset, products / len(rows) - np.outer(offset, offset)


def decompose(mean: np.ndarray, matrix: np.ndarray, scale: np.ndarray, count: int) -> Basis:
    scaled = (matrix / np.outer(scale, scale)).astype(np.float32)
    values, vectors = eigh(scaled, driver="evd", overwrite_a=True, check_finite=False)
    return Basis.from_eigenpairs(mean, matrix.diagonal(), scale, values[::-1], vectors.T[::-1][:count])
