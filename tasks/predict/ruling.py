"""Rubs out the lines of ruled and squared paper."""

import numpy as np
from scipy import ndimage

_SLOPES = np.linspace(-0.25, 0.25, 101)
_PROBES = 32


def without_ruling(dark: np.ndarray, noise: float) -> np.ndarray:
    """Takes `darkness`, and the level below which it is only the paper's grain."""
    across, down = _lines(dark, noise), _lines(dark.T, noise).T
    # Where two lines cross they are as dark as both.
    return np.where(dark > 1.25 * (across + down) + noise * (across + down > 0), dark, 0)


def _lines(dark: np.ndarray, noise: float) -> np.ndarray:
    """A picture of the thin, nearly level lines that run from edge to edge."""
    height, width = dark.shape
    lines = np.zeros_like(dark)
    if width < 2 * _PROBES:
        return lines
    reach = max(1, round(width / 200))  # A line may stray this far from the nearest of the slopes tried.
    thin = ndimage.white_tophat(dark, (max(5, round(max(dark.shape) / 25)), 1))
    near = ndimage.maximum_filter1d(thin, 2 * reach + 1, axis=0)
    margin = round(_SLOPES[-1] * width) + 1
    probes = np.linspace(0, width - 1, _PROBES).round().astype(int)
    probed = np.pad(near[:, probes], ((2 * margin, 2 * margin), (0, 0)), constant_values=np.nan)
    starts = np.arange(height + 2 * margin)[:, None] + margin
    for slope in _SLOPES:
        rise = np.round(slope * np.arange(width)).astype(int)
        along = np.sort(probed[starts + rise[probes], np.arange(_PROBES)], axis=1)
        seen = np.count_nonzero(~np.isnan(along), axis=1)
        for start in np.flatnonzero((along[:, 1] > noise / 2) & (seen > _PROBES // 4)):
            strength = along[start, seen[start] // 2]
            if strength > noise and along[start, 1] > 0.35 * strength:
                rows = start - margin + rise
                at = np.nonzero((rows >= 0) & (rows < height))[0]
                lines[rows[at], at] = np.maximum(lines[rows[at], at], strength)
    return ndimage.maximum_filter1d(lines, 2 * reach + 1, axis=0)
