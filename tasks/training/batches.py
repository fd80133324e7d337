"""Which images each step sees."""

import numpy as np
import torch
from torch import Tensor

from ..dataset import Split


class Batches:
    """Full batches of the chosen `rows`, shuffled anew on each pass. The images keep their stored type."""

    def __init__(self, split: Split, rows: np.ndarray, size: int, device: torch.device) -> None:
        self._size = size
        self._per_pass = len(rows) // size
        self._rows = torch.tensor(rows, device=device)
        self._labels = torch.tensor(split.labels, device=device)
        # The CPU reads the mapped file in place. A GPU gets all of it at once, and no traffic afterwards.
        self._images = (
            np.asarray(split.images) if device.type == "cpu" else torch.tensor(split.images, device=device)
        )
        self._order = self._rows.clone()
        self.state = {"order": self._order}

    def draw(self, step: int) -> tuple[Tensor, Tensor]:
        start = step % self._per_pass * self._size
        if start == 0:
            self._order.copy_(self._rows[torch.randperm(len(self._rows), device=self._rows.device)])
        rows = self._order[start : start + self._size]
        if isinstance(self._images, np.ndarray):
            return torch.from_numpy(self._images[rows.numpy()]).float(), self._labels[rows]
        return self._images[rows].float(), self._labels[rows]
