"""Random affine warps of a whole batch at once, on its device."""

import torch
from torch import Tensor
from torch.nn.functional import grid_sample

# At a strength of 1, the most that each entry of the map [[1, 0, 0], [0, 1, 0]] moves: the diagonal zooms, the
# other two turn and shear, and the last column shifts, in halves of the image's side.
_REACH = ((0.14, 0.2, 0.12), (0.2, 0.14, 0.12))


class Warp:
    def __init__(self, height: int, width: int, device: torch.device) -> None:
        rows, columns = ((2 * torch.arange(side) + 1) / side - 1 for side in (height, width))
        y, x = torch.meshgrid(rows, columns, indexing="ij")
        self._points = torch.stack([x, y, torch.ones_like(x)]).flatten(1).to(device)
        self._identity = torch.eye(2, 3, device=device)
        self._reach = torch.tensor(_REACH, device=device)

    def __call__(self, images: Tensor, strength: float) -> Tensor:
        """Takes and gives float images (count, height, width, channels). The border's pixels fill any gap."""
        count, height, width, _ = images.shape
        noise = torch.empty(count, 2, 3, device=images.device).uniform_(-strength, strength)
        maps = torch.addcmul(self._identity, noise, self._reach)
        # One matrix product for the batch, which is several times faster than `affine_grid`.
        grid = (maps.view(-1, 3) @ self._points).view(count, 2, height, width).permute(0, 2, 3, 1)
        warped = grid_sample(images.permute(0, 3, 1, 2), grid, padding_mode="border", align_corners=False)
        return warped.permute(0, 2, 3, 1)
