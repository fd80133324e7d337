"""Distances (images, classes) from rows of pixels to each class's mean, on the 0..1 scale.

They are worked out in float64, so that an image's answer does not depend on the size of its block.
"""

import numpy as np
from scipy.spatial.distance import cdist


def l1(images: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Mean absolute difference."""
    return cdist(images, means, "cityblock") / images.shape[1]


def l2(images: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Root mean squared difference, expanded into a matrix product, which is far quicker for many classes."""
    images, means = images.astype(np.float64), means.astype(np.float64)
    squares = np.vecdot(images, images)[:, None] + np.vecdot(means, means) - 2 * (images @ means.T)
    return np.sqrt(np.maximum(squares, 0) / images.shape[1])


DISTANCES = {"means_l1": l1, "means_l2": l2}
