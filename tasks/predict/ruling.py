"""Rubs out the lines of ruled and squared paper."""

import numpy as np
from scipy import ndimage

from .paper import Page

_STEEPEST = 0.25
_SLOPES = 101
_PROBES = 32


def without_ruling(page: Page) -> np.ndarray:
    """The page's darkness, less its lines."""
    dark, noise = page.darkness, page.noise
    across, down = _lines(dark, page.sheet, noise), _lines(dark.T, page.sheet.T, noise).T
    ruling = across + down  # Where two lines cross they are as dark as both.
    if not ruling.any():
        return dark
    rest = np.where(dark > 1.25 * ruling + noise * (ruling > 0), dark, 0)
    lines = sum(ndimage.label(each)[1] for each in (across, down))  # pyright: ignore[reportIndexIssue]
    return dark if lines <= 2 and _are_strokes(dark, rest, max(across.max(), down.max())) else rest


def _are_strokes(dark: np.ndarray, rest: np.ndarray, strength: float) -> bool:
    """In a picture cropped to its figure, a 1 or the bar of a 7 also runs from edge to edge."""
    ink = dark > dark.max() / 2
    is_cropped = all(ink.any(axis=axis).mean() > 0.85 for axis in (0, 1))
    is_alone = np.sum(rest > dark.max() / 2) < ink.sum() / 3 and ink.any(axis=1).mean() > 0.85
    return strength > 0.7 * dark.max() and (is_cropped or is_alone)


def _lines(dark: np.ndarray, sheet: np.ndarray, noise: float) -> np.ndarray:
    """A picture of the thin, nearly level lines that run from one edge of the sheet to the other."""
    height, width = dark.shape
    lines = np.zeros_like(dark)
    if width < 2 * _PROBES:
        return lines
    band = 2 * max(1, round(width / 150)) + 1  # How far a line may stray from straight.
    probes = np.linspace(0, width - 1, _PROBES).round().astype(int)
    thin = ndimage.white_tophat(dark[:, probes], (max(5, round(max(dark.shape) / 25)), 1))
    probed = np.where(sheet[:, probes], ndimage.maximum_filter1d(thin, band, axis=0), np.nan)
    margin = round(_STEEPEST * width) + 1
    probed = np.pad(probed, ((2 * margin, 2 * margin), (0, 0)), constant_values=np.nan)

    # Every straight line's darkness at each probe, faintest first: (slope, starting row, probe).
    rises = np.outer(np.linspace(-_STEEPEST, _STEEPEST, _SLOPES), np.arange(width)).round().astype(int)
    shifted = np.lib.stride_tricks.sliding_window_view(probed, height + 2 * margin, axis=0)
    along = np.sort(shifted[margin + rises[:, probes], np.arange(_PROBES)].transpose(0, 2, 1).copy())
    seen = np.count_nonzero(~np.isnan(along), axis=2)
    faintest = np.take_along_axis(along, seen[..., None] // 12, axis=2)[..., 0]
    typical = np.take_along_axis(along, seen[..., None] // 2, axis=2)[..., 0]
    slopes, starts = np.nonzero((seen > _PROBES // 4) & (typical > noise) & (faintest > 0.4 * typical))

    rows = starts[:, None] - margin + rises[slopes]
    line, column = np.nonzero((rows >= 0) & (rows < height))
    np.maximum.at(lines, (rows[line, column], column), typical[slopes, starts][line])
    return ndimage.maximum_filter1d(lines, band, axis=0)
