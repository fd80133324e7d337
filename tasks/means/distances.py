"""Distances (images, classes) from rows of pixels to each class's mean, on the 0..1 scale."""

import numpy as np

_CACHED_PIXELS = 2**16


def l1(images: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Mean absolute difference."""
    # |a - b| = a + b - 2 min(a, b) takes one pass in place of two, over pieces that stay in the CPU's cache.
    features = images.shape[1]
    ones = np.ones(features, np.float32)
    overlap = np.empty((len(means), len(images)), np.float32)
    size = max(1, _CACHED_PIXELS // features)
    for start in range(0, len(images), size):
        piece = images[start : start + size]
        smaller = np.empty_like(piece)
        for mean, row in zip(means, overlap, strict=True):
            row[start : start + size] = np.minimum(piece, mean, out=smaller) @ ones
    return np.maximum((images @ ones)[:, None] + means @ ones - 2 * overlap.T, 0) / features


def l2(images: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Root mean squared difference."""
    # Measured from the means' centre, the expanded square loses no precision on pale or low-contrast images.
    centre = means.mean(axis=0)
    images, means = images - centre, means - centre
    squares = np.vecdot(images, images)[:, None] + np.vecdot(means, means) - 2 * (images @ means.T)
    return np.sqrt(np.maximum(squares, 0) / images.shape[1])


DISTANCES = {"means_l1": l1, "means_l2": l2}
