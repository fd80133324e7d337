"""Takes the paper out of a photo or drawing: its colour, its polarity and the light that falls on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from .marks import Marks, border, find_marks, steps

WORKING_SIZE = 512
FAINTEST = 0.06  # The least darkness that can be ink.

_TRIAL_SIZE = 224
_WINDOWS = (1 / 24, 1 / 8, 1 / 3)  # The broadest stroke, as a share of the picture.
_LEVELS = (0.5, 0.2)  # Where a stroke ends, as a share of the deepest.
_DARK_INK_ODDS = 1.3  # How much better light marks must be than dark ones, to be the ink.
_CONTRAST_ODDS = 3  # And marks of a plain ground's own colour than the others.
_ROUGHEST = 0.25  # No paper's grain is darker.


@dataclass(frozen=True)
class Page:
    grey: np.ndarray
    """The picture with its ink dark."""

    darkness: np.ndarray
    """How far each pixel is below the paper around it, from 0 to 1."""

    noise: float
    """The darkness that the paper's grain may reach."""

    sheet: np.ndarray
    """Where the ground is about as light as beside the writing, which a desk around the page is not."""


def read_page(picture: np.ndarray) -> Page:
    """Of a picture (height, width, channels; 0..1)."""
    grey = _at_most(_clearest_channel(picture), WORKING_SIZE)
    small = _at_most(grey, _TRIAL_SIZE)
    is_light, marks = _find_ink(small)
    grey = ndimage.gaussian_filter(1 - grey if is_light else grey, max(grey.shape) / 500)
    # Whatever is much broader than the pen can be put down to shadow.
    window = np.clip(5 * marks.width[marks.best] / max(small.shape), 1 / 16, 1 / 2)
    paper = _paper(grey, float(window))
    # Shade dims ink and paper in proportion, but dividing by very dark paper would only magnify noise.
    darkness = (paper - grey) / np.maximum(paper, max(0.35 * paper.max(), 0.2))
    beside = rescale(paper, small.shape, Image.Resampling.NEAREST)[marks.numbered == marks.best]
    sheet = paper >= 0.7 * np.median(beside)
    # The lower part of the distribution is paper, unless a bold figure fills the frame: hence the ceiling.
    low, middle = np.quantile(darkness[sheet], [0.1, 0.4]).clip(0, _ROUGHEST).tolist()
    noise = min(max(4 * (middle - low), FAINTEST / 2), _ROUGHEST)
    return Page(grey, np.clip(darkness - middle, 0, 1), noise, sheet)


def rescale(image: np.ndarray, shape: Sequence[float], method: Image.Resampling) -> np.ndarray:
    height, width = (max(1, round(side)) for side in shape)
    return np.asarray(Image.fromarray(image.astype(np.float32)).resize((width, height), method))


def _at_most(grey: np.ndarray, size: int) -> np.ndarray:
    factor = min(1, size / max(grey.shape))
    return rescale(grey, [side * factor for side in grey.shape], Image.Resampling.HAMMING)


def _clearest_channel(picture: np.ndarray) -> np.ndarray:
    """Grey, unless one channel shows far more, as blue does of yellow ink on white."""
    step = max(1, max(picture.shape[:2]) // _TRIAL_SIZE)
    sample = picture[::step, ::step]
    spreads = sample.std(axis=(0, 1))
    if spreads.max() > 1.5 * sample.mean(axis=2).std():
        return picture[:, :, spreads.argmax()]
    return picture @ np.full(picture.shape[2], 1 / picture.shape[2], np.float32)


def _find_ink(grey: np.ndarray) -> tuple[bool, Marks]:
    """Whether the ink is lighter than the ground, and its marks. The polarity with the best mark wins."""
    ground, odds = float(np.median(grey[[0, 0, -1, -1], [0, -1, 0, -1]])), _DARK_INK_ODDS
    if _is_plain(grey, ground):
        # The gaps between bold strokes look like strokes too, but they have the ground's own colour.
        odds = _CONTRAST_ODDS if ground > grey.mean() else 1 / _CONTRAST_ODDS
    dark, light = _best_marks(grey), _best_marks(1 - grey)
    return (True, light) if light.merit.max() > odds * dark.merit.max() else (False, dark)


def _is_plain(grey: np.ndarray, ground: float) -> bool:
    """Whether much of the border has just this shade, as in a drawing but not in a photo."""
    return bool(np.mean(np.abs(border(grey) - ground) < 0.005) > 0.3)


def _best_marks(grey: np.ndarray) -> Marks:
    """Tries pens from fine to broad, and cuts each at several depths."""
    step = steps(grey)
    depths = (_paper(grey, window) - grey for window in _WINDOWS)
    trials = (find_marks(depth > level * depth.max(), step) for depth in depths for level in _LEVELS)
    return max(trials, key=lambda marks: marks.merit.max())


def _paper(grey: np.ndarray, window: float) -> np.ndarray:
    """What is left when all dark marks narrower than that share of the picture are closed over."""
    size = max(5, round(window * max(grey.shape)) | 1)
    ground = float(np.quantile(border(grey), 0.9))
    # Past its edges a drawing is empty, but a photo's shadows go on.
    edge, is_drawing = size // 2, _is_plain(grey, ground)
    padded = np.pad(grey, edge, constant_values=ground) if is_drawing else np.pad(grey, edge, "edge")
    # Smoothed, the grain does not lift the paper; sharp, the edge of a page does not pass for a line.
    both = np.stack([padded, ndimage.gaussian_filter(padded, max(grey.shape) / 300)])
    return ndimage.grey_closing(both, (1, size, size), mode="nearest").min(axis=0)[edge:-edge, edge:-edge]
