"""The usual values for black and white, and which of them some images use."""

from collections.abc import Sequence
from typing import Any

import numpy as np

Range = tuple[float, float]

USUAL: tuple[Range, ...] = ((0, 1), (-1, 1), (0, 16), (0, 255), (0, 65535))

FAINT = 0.07
"""Images that fill less of a range than this belong to a narrower one, as 0..16 does beside 0..255."""

_NEARLY_ALL = 0.9


def usual_range(darkest: np.ndarray, brightest: np.ndarray) -> Range | None:
    """The narrowest that holds nearly all the images, given each one's extremes."""
    drawn = brightest > darkest  # A blank image fits many ranges, and so says little.
    if drawn.any():
        darkest, brightest = darkest[drawn], brightest[drawn]
    count = len(darkest)
    for bounds in USUAL:
        held = int(within(darkest, brightest, bounds).sum())
        # However many images reach 300, they are not 16-bit.
        barely_over = held and darkest.min() >= bounds[0] and brightest.max() <= 2 * bounds[1]
        if barely_over or (2 * held > count and held >= min(_NEARLY_ALL * count, count - 2)):
            return bounds
    return None


def within(darkest: np.ndarray, brightest: np.ndarray, bounds: Range) -> np.ndarray:
    low, high = with_slack(bounds)
    return (darkest >= low) & (brightest <= high)


def with_slack(bounds: Range) -> Range:
    """Arithmetic in float32 leaves values such as 1.0000001."""
    slack = 1e-6 * (bounds[1] - bounds[0])
    return bounds[0] - slack, bounds[1] + slack


def span(bounds: Sequence[Any]) -> str:
    return f"{bounds[0]:g}..{bounds[1]:g}"


def rescaled(pixels: np.ndarray, old: Range, new: Range) -> np.ndarray:
    if tuple(old) == tuple(new):
        return pixels
    return (pixels.astype(np.float32) - old[0]) * ((new[1] - new[0]) / (old[1] - old[0])) + new[0]
