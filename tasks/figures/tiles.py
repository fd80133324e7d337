"""Arrays of (height, width, channels) as pictures, a pixel for a pixel."""

import numpy as np
from PIL import Image

_BLUE_TO_ORANGE = np.array([(12, 56, 112), (86, 152, 208), (247, 246, 243), (238, 146, 58), (133, 45, 4)])


def picture(unit: np.ndarray) -> Image.Image:
    """A grey or colour image on the 0..1 scale."""
    shown = unit if unit.shape[-1] == 3 else unit[..., 0]
    return Image.fromarray(np.rint(shown.clip(0, 1) * 255).astype(np.uint8))


def signed(arrays: np.ndarray) -> list[Image.Image]:
    """Values on both sides of zero, all on one scale, so that a weak tile looks weak."""
    reach = float(np.percentile(np.abs(arrays), 99.7) or np.abs(arrays).max() or 1)
    unit = arrays / (2 * reach) + 0.5
    if arrays.shape[-1] == 1:
        stops = np.linspace(0, 1, len(_BLUE_TO_ORANGE))
        unit = np.stack([np.interp(unit[..., 0], stops, ramp) for ramp in _BLUE_TO_ORANGE.T / 255], -1)
    return [picture(tile) for tile in unit]


def signed_legend(channels: int) -> str:
    """How to read the colours of `signed`."""
    if channels == 3:
        return "Mid-grey is zero, and a colour shows which channels are positive."
    return "Orange is positive and blue is negative."
