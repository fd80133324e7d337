"""Looks inside a four-sided mark: the box of a form, the outline of a canvas, a note on a desk."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

_SMALLEST = 20
_INSET = 0.08


def inside_frame(picture: np.ndarray, mark: np.ndarray) -> np.ndarray | None:
    """The part of the picture within the mark, set square, if it is a frame. Their scales may differ."""
    corners = _corners(mark)
    height, width = (np.linalg.norm(corners[0] - corners[other]) for other in (1, 3))
    if min(height, width) < max(_SMALLEST, min(mark.shape) / 6):
        return None
    filled = np.asarray(ndimage.binary_fill_holes(mark))
    # If it is tall and narrow it may be a blocky digit, unless it is solid but for the writing on it.
    if width < 0.65 * height and not 0.8 < mark.sum() / filled.sum() < 0.995:
        return None
    outline = Image.new("1", mark.shape[::-1])
    ImageDraw.Draw(outline).polygon(corners.ravel().tolist(), 1)
    within = np.asarray(outline)
    if np.sum(within & filled) < 0.92 * np.sum(within | filled):
        return None

    scale = len(picture) / len(mark)
    quad = ((corners + 0.5 + _INSET * (corners.mean(axis=0) - corners)) * scale).ravel().tolist()
    size = round(width * scale * (1 - _INSET)), round(height * scale * (1 - _INSET))
    planes = map(Image.fromarray, np.moveaxis(picture, 2, 0))
    squared = (each.transform(size, Image.Transform.QUAD, quad, Image.Resampling.BILINEAR) for each in planes)
    return np.dstack([np.asarray(each) for each in squared])


def _corners(mark: np.ndarray) -> np.ndarray:
    """As (x, y), anticlockwise from the top left."""
    points = np.argwhere(mark)[:, ::-1]
    return points[np.argmin(points @ np.array([(1, 1, -1, -1), (1, -1, -1, 1)]), axis=0)]
