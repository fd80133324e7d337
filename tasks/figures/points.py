"""Clouds of points (count, 2), in random order so that the first few are a fair sample."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from .style import BLUE

_MOST_BEHIND = 6000
_MOST_IN_FRONT = 700
_OVERSAMPLING = 2


def bulk(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The corners of a box around the points, which a few far outliers cannot stretch."""
    low, high = np.quantile(points, [0.002, 0.998], axis=0, method="nearest")
    margin = np.where(high > low, 0.06 * (high - low), 1)
    return low - margin, high + margin


def spotlights(points: np.ndarray, groups: Sequence[np.ndarray], width: int) -> list[Image.Image]:
    """For each mask, a small plot of its points over all the others. An Axes for each would take seconds."""
    low, high = bulk(points)
    size = width, width * 4 // 5
    canvas = _OVERSAMPLING * np.array(size)
    places = (points - (low[0], high[1])) / (high - low) * (1, -1) * canvas

    def dotted(ground: Image.Image, chosen: np.ndarray, colour: str) -> Image.Image:
        image = ground.copy()
        draw, radius = ImageDraw.Draw(image), canvas[0] * np.clip(0.15 / np.sqrt(len(chosen)), 0.007, 0.02)
        for box in np.hstack([chosen - radius, chosen + radius]).tolist():
            draw.ellipse(box, colour)
        return image

    behind = dotted(Image.new("RGB", tuple(canvas.tolist()), "#f6f7f9"), places[:_MOST_BEHIND], "#d3d7de")
    return [dotted(behind, places[group][:_MOST_IN_FRONT], BLUE).reduce(_OVERSAMPLING) for group in groups]
