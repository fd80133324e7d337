"""Finds the written figure among the marks on the paper."""

import numpy as np
from scipy import ndimage

from .paper import darkness
from .ruling import without_ruling

_FAINTEST = 0.06
_TOUCHING = np.ones((3, 3), bool)


def find_figure(picture: np.ndarray) -> np.ndarray | None:
    """The figure's ink from 0 to 1, cut out with a margin, or None if nothing is written."""
    dark = darkness(picture)
    # The lower part of the distribution is paper even when a bold figure fills the frame.
    low, middle = np.quantile(dark, [0.1, 0.4])
    dark = np.maximum(dark - middle, 0)
    noise = max(4 * float(middle - low), _FAINTEST / 2)
    unruled = without_ruling(dark, noise)

    marks, weights = _marks(unruled, max(noise, 0.15 * float(unruled.max())))
    if not weights.any():
        return None
    strength = float(np.quantile(unruled[marks == weights.argmax() + 1], 0.9))
    if strength < max(_FAINTEST, 1.5 * noise):
        return None
    marks, weights = _marks(unruled, max(0.75 * noise, 0.3 * strength))
    figure = np.isin(marks, _together(marks, weights) + 1)
    ink = np.where(ndimage.binary_dilation(figure, _TOUCHING), unruled / strength, 0).clip(0, 1)
    (box,) = ndimage.find_objects((ink > 0).astype(np.int8))
    return np.pad(ink[box], 2).astype(np.float32)


def _marks(dark: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """Connected marks numbered from 1, and each one's ink, which counts for less towards the picture's edge."""
    marks = np.zeros(dark.shape, np.int32)
    ndimage.label(dark > threshold, _TOUCHING, output=marks)
    inward = np.outer(*(np.sin(np.pi * (np.arange(side) + 0.5) / side) for side in dark.shape))
    return marks, np.bincount(marks.ravel(), (dark**2 * inward).ravel())[1:]


def _together(marks: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weightiest mark and those that belong with it: the weightier they are, the further they may lie."""
    boxes = np.array([[(s.start, s.stop) for s in box] for box in ndimage.find_objects(marks)])
    chosen = np.arange(len(weights)) == weights.argmax()
    while True:
        size = np.max(boxes[chosen, :, 1].max(axis=0) - boxes[chosen, :, 0].min(axis=0))
        apart = np.asarray(ndimage.distance_transform_edt(~np.append(False, chosen)[marks]))
        gaps = np.full(len(weights), np.inf)
        np.minimum.at(gaps, marks[marks > 0] - 1, apart[marks > 0])
        share = weights / weights[chosen].sum()
        joining = ~chosen & (gaps < size * np.clip(2 * share, 0.04, 0.6))
        if not joining.any():
            return np.flatnonzero(chosen)
        chosen |= joining
