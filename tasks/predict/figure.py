"""Finds the written figure among the marks on the paper."""

import numpy as np
from scipy import ndimage

from .frame import inside_frame
from .marks import TOUCHING, Marks, border, find_marks, steps
from .paper import FAINTEST, read_page
from .ruling import without_ruling

_LEAST_MERIT = 0.007  # Specks and scraps of ruling earn less.
_LEAST_IF_SOFT = 0.025  # And shadows less than this.


def find_figure(picture: np.ndarray) -> np.ndarray | None:
    """The figure's ink from 0 to 1, cut out with a margin, or None if nothing is written."""
    page = read_page(picture)
    dark, step = without_ruling(page), steps(page.grey)
    trials = (find_marks(dark > max(page.noise, level * dark.max()), step) for level in (0.5, 0.25))
    marks = max(trials, key=lambda marks: marks.merit.max())
    if marks.merit.max() < _LEAST_MERIT:
        return None
    chief = marks.numbered == marks.best
    strength = float(np.quantile(dark[chief], 0.9))
    is_soft = marks.crispness[marks.best] < 0.25 * strength * np.median(page.grey)
    is_shadow = is_soft and (marks.merit.max() < _LEAST_IF_SOFT or border(chief).mean() > 0.05)
    if is_shadow or strength < max(FAINTEST, 1.5 * page.noise):
        return None

    # Now that the ink's strength is known, a lower cut keeps the faint parts of its strokes.
    marks = find_marks(dark > max(0.75 * page.noise, 0.3 * strength), step)
    figure = _together(marks, dark, int(marks.numbered[chief][dark[chief].argmax()]))
    if (inside := inside_frame(picture, figure)) is not None:
        return find_figure(inside)
    box = _around(figure, 1)
    ink = np.where(ndimage.binary_dilation(figure[box], TOUCHING), dark[box] / strength, 0)
    return np.pad(ink.clip(0, 1), 2).astype(np.float32)


def _together(marks: Marks, dark: np.ndarray, chief: int) -> np.ndarray:
    """The chief mark and those that belong with it: the weightier they are, the further they may lie."""
    weights = np.bincount(marks.numbered.ravel(), dark.ravel() ** 2)
    weights *= np.minimum(1, marks.crispness / (marks.crispness[chief] or 1)) ** 2
    pen = marks.width[chief]
    weights[marks.width > 3 * pen] = 0  # Not written with this pen, and perhaps the pen itself.
    # A pen that skips leaves dashes, each at least a dab of the same ink.
    is_dash = weights > 0.3 * pen**2 * weights[chief] / marks.area[chief]
    skip = is_dash * min(max(3 * pen, 0.025 * max(dark.shape)), 0.05 * max(dark.shape))
    chosen = np.arange(len(weights)) == chief
    while True:
        figure = chosen[marks.numbered]
        size = max(figure[_around(figure, 0)].shape)
        reach = np.maximum(size * np.clip(2 * weights / (weights[chosen].sum() or 1), 0.03, 0.6), skip)
        reach[0] = reach[chosen] = 0
        near = _around(figure, int(reach.max()) + 1)
        if not np.any(reach[marks.numbered[near]]):
            return figure
        within = ndimage.distance_transform_edt(~figure[near]) < reach[marks.numbered[near]]
        if not within.any():
            return figure
        chosen[marks.numbered[near][within]] = True


def _around(mask: np.ndarray, margin: int) -> tuple[slice, ...]:
    spans = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    return tuple(slice(max(0, span[0] - margin), span[-1] + margin + 1) for span in spans)
