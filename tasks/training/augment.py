"""Random warps of a whole batch at once, on its device, as strong as suits the data."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import grid_sample, interpolate

from ..dataset import Schema

# At a strength of 1, the most that each entry of the map [[1, 0, 0], [0, 1, 0]] moves: the diagonal zooms,
# the other two turn and shear, and the last column shifts, in halves of the image's side.
_AFFINE = ((0.14, 0.2, 0.12), (0.2, 0.14, 0.12))

# The most that each knot of a coarse mesh moves, which bends the strokes.
_BEND = 0.1
_KNOTS = 4

_SAMPLE_VALUES = 2**18
_MOST_MIDTONES = 0.25


class Warp:
    def __init__(self, height: int, width: int, reach: Tensor, mode: str, device: torch.device) -> None:
        """`reach` is (2, 3 + knots²): for x and y, the most that each term of the displacement may be."""
        rows, columns = ((2 * torch.arange(side) + 1) / side - 1 for side in (height, width))
        y, x = torch.meshgrid(rows, columns, indexing="ij")
        knots = torch.eye(_KNOTS**2).view(1, -1, _KNOTS, _KNOTS)
        bumps = interpolate(knots, (height, width), mode="bicubic", align_corners=True)[0]
        self._terms = torch.cat([torch.stack([x, y, torch.ones_like(x)]), bumps]).flatten(1).to(device)
        self._identity, self._reach, self._mode = torch.eye(*reach.shape).to(device), reach.to(device), mode

    def __call__(self, images: Tensor) -> Tensor:
        """Takes and gives float images (count, height, width, channels). The border's pixels fill any gap."""
        count, height, width, _ = images.shape
        noise = images.new_empty(count, *self._reach.shape).uniform_(-1, 1)
        maps = torch.addcmul(self._identity, noise, self._reach)
        # One matrix product for the batch, which is several times faster than `affine_grid`.
        grid = (maps.flatten(0, 1) @ self._terms).view(count, 2, height, width).permute(0, 2, 3, 1)
        warped = grid_sample(images.permute(0, 3, 1, 2), grid, self._mode, "border", align_corners=False)
        return warped.permute(0, 2, 3, 1)


def warp_for(images: np.ndarray, schema: Schema, strength: float, device: torch.device) -> Warp:
    """Strokes are turned, zoomed, shifted and bent. Shaded pictures are only shifted, by whole pixels."""
    reach = torch.cat([torch.tensor(_AFFINE), torch.full((2, _KNOTS**2), _BEND)], dim=1) * strength
    if are_strokes(images, schema):
        return Warp(*schema.shape[:2], reach, "bilinear", device)
    shifts = torch.zeros_like(reach)
    shifts[:, 2] = reach[:, 2] * 0.75
    return Warp(*schema.shape[:2], shifts, "nearest", device)


def are_strokes(images: np.ndarray, schema: Schema) -> bool:
    """Whether few pixels are midtones. Where many are, texture matters, and interpolation would blur it."""
    sample = schema.to_unit(images[:: max(1, images.size // _SAMPLE_VALUES)])
    low, high = sample.min(), sample.max()
    return bool(np.mean(np.abs(sample - (low + high) / 2) < 0.35 * (high - low)) < _MOST_MIDTONES)
