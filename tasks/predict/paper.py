"""Takes the paper out of a photo or drawing: its colour, its polarity and the light that falls on it."""

import numpy as np
from PIL import Image
from scipy import ndimage

from ..conventions import stroke_width

WORKING_SIZE = 512


def darkness(picture: np.ndarray) -> np.ndarray:
    """How far each pixel of a picture (height, width, channels; 0..1) is from the paper around it, 0 to 1."""
    grey = _clearest_channel(picture)
    if max(grey.shape) > WORKING_SIZE:
        grey = rescale(grey, WORKING_SIZE / max(grey.shape), Image.Resampling.BOX)
    grey = ndimage.gaussian_filter(grey, max(grey.shape) / 500)
    if _ink_is_light(grey):
        grey = 1 - grey
    rough = _below_paper(grey, max(grey.shape) / 3)
    # Once the pen's width is known, whatever is much broader can be put down to shadow.
    pen = stroke_width((rough > rough.max() / 2).astype(np.float32))
    return _below_paper(grey, min(max(6 * float(pen), max(grey.shape) / 20, 7), max(grey.shape) / 3))


def rescale(image: np.ndarray, factor: float, method: Image.Resampling) -> np.ndarray:
    height, width = (max(1, round(side * factor)) for side in image.shape)
    return np.asarray(Image.fromarray(image.astype(np.float32)).resize((width, height), method))


def _clearest_channel(picture: np.ndarray) -> np.ndarray:
    """Grey, unless one channel shows far more, as blue does of yellow ink on white."""
    step = max(1, max(picture.shape[:2]) // WORKING_SIZE)
    sample = picture[::step, ::step]
    spreads = sample.std(axis=(0, 1))
    if spreads.max() > 1.5 * sample.mean(axis=2).std():
        return picture[:, :, spreads.argmax()]
    return picture @ np.full(picture.shape[2], 1 / picture.shape[2], np.float32)


def _ink_is_light(grey: np.ndarray) -> bool:
    """Ink is the minority in its neighbourhood, so it skews the differences from the local median its way."""
    ground = _plain_ground(grey)
    if ground is not None and _has_only_strokes(np.abs(grey - ground)):
        return grey.max() - ground > ground - grey.min()
    factor = 32 / max(grey.shape)
    local = ndimage.median_filter(rescale(grey, factor, Image.Resampling.NEAREST), 13, mode="nearest")
    local = np.asarray(Image.fromarray(local).resize(grey.shape[::-1], Image.Resampling.BILINEAR))
    window = round(max(grey.shape) / 4)
    light = np.minimum(grey - local, ndimage.white_tophat(grey, window, mode="nearest")).clip(0)
    dark = np.minimum(local - grey, ndimage.black_tophat(grey, window, mode="nearest")).clip(0)
    return np.sum(light**3) > np.sum(dark**3)


def _plain_ground(grey: np.ndarray) -> float | None:
    """The one level that most of the border has, as in a drawing or a scan."""
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    level = float(np.median(border))
    return level if np.mean(np.abs(border - level) < 0.01) > 0.5 else None


def _has_only_strokes(away: np.ndarray) -> bool:
    """False for a framed picture, whose border says nothing of the ground inside it."""
    inside = ndimage.minimum_filter(away, round(max(away.shape) / 2.5) or 1, mode="constant")
    return inside.max() < 0.1 * away.max()


def _below_paper(grey: np.ndarray, window: float) -> np.ndarray:
    """The paper is what is left when all dark marks narrower than `window` are closed over."""
    size, ground = round(window) | 1, _plain_ground(grey)
    calm = ndimage.gaussian_filter(grey, max(grey.shape) / 300)
    # Past its edges a drawing is empty, but a photo's shadows go on.
    padded = np.pad(calm, size, "edge") if ground is None else np.pad(calm, size, constant_values=ground)
    paper = ndimage.grey_closing(padded, size)[size:-size, size:-size]
    # Shade dims ink and paper in proportion, but dividing by very dark paper would only magnify noise.
    return np.clip((paper - grey) / np.maximum(paper, max(0.5 * paper.max(), 0.2)), 0, 1)
