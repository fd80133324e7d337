"""Draws a figure again the way the training data would have: its pen, size, centring and colours."""

import numpy as np
from PIL import Image
from scipy import ndimage

from ..conventions import Ink, placement, stroke_width
from .paper import rescale

_DETAIL = 120  # The figure's size while its strokes are worked on.


def redraw(figure: np.ndarray, ink: Ink, shape: tuple[int, int, int]) -> np.ndarray:
    """An image of that shape on the 0..1 scale."""
    strokes = _with_pen(_outline(figure), ink.width / ink.size).astype(np.float32)
    (size,), centres = placement(strokes[None])
    # A box of whole pixels is about half a pixel larger than the figure in it.
    step = size / (ink.size - 0.5)
    height, width, _ = shape
    margin = int(step * max(height, width)) + 1
    top, left = centres[ink.centring][0] - step * np.array(ink.centre) + margin
    frame = (left, top, left + step * width, top + step * height)
    drawn = Image.fromarray(np.pad(strokes, margin)).resize((width, height), Image.Resampling.HAMMING, frame)
    amount = np.asarray(drawn)[:, :, None]
    amount = amount / amount.max()
    return (np.array(ink.ground) * (1 - amount) + np.array(ink.colour) * amount).astype(np.float32)


def _outline(figure: np.ndarray) -> np.ndarray:
    """Each stroke is cut at half its own strength, so that a faint one is kept as well as a bold one."""
    shape = [side * _DETAIL / max(figure.shape) for side in figure.shape]
    large = rescale(figure, shape, Image.Resampling.BICUBIC)
    large = ndimage.gaussian_filter(np.pad(large, _DETAIL // 4), 1)
    nearby = ndimage.maximum_filter(large, round(2 * float(stroke_width(large / large.max()))) | 1)
    return large > np.maximum(nearby / 2, 0.2 * large.max())


def _with_pen(strokes: np.ndarray, share: float) -> np.ndarray:
    """Thickens or thins the strokes towards that share of the figure's size."""
    (size,), _ = placement(strokes[None])
    width = float(stroke_width(ndimage.gaussian_filter(strokes.astype(np.float32), 1)))
    gain = (share * size - width) / (1 - min(share, 0.5))
    if gain >= 0:
        return np.asarray(ndimage.distance_transform_edt(~strokes)) <= gain / 2
    depth = np.asarray(ndimage.distance_transform_edt(strokes))
    # No stroke loses more than half of its own width, so none is broken.
    return depth > np.minimum(-gain / 2, ndimage.maximum_filter(depth, round(width) | 1) / 2)
