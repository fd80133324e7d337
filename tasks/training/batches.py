"""Which images each step sees."""

import math

import numpy as np
import torch
from torch import Tensor

from ..dataset import Split

_MOST_STEPS_PER_ROUND = 32
_FEWEST_ROUNDS_PER_PASS = 16

# One look at an image, through one warp, is a noisy measure of it.
_MEMORY = 0.3


class Batches:
    """Full batches of the chosen `rows`. An epoch is a shuffled pass over the images whose wait is over.

    Each image has the time, in epochs, at which it is next due. With waits of 1 these are ordinary epochs.
    """

    def __init__(
        self, split: Split, rows: np.ndarray, size: int, waits: Tensor, device: torch.device
    ) -> None:
        self.size = size
        self._steps = max(1, min(_MOST_STEPS_PER_ROUND, len(rows) // size // _FEWEST_ROUNDS_PER_PASS))
        self._labels = torch.tensor(split.labels, device=device)
        # The CPU reads the mapped file in place. A GPU gets all of it at once, and no traffic afterwards.
        self._images = (
            np.asarray(split.images) if device.type == "cpu" else torch.tensor(split.images, device=device)
        )
        self._waits = torch.full_like(waits, math.inf)
        self._waits[rows] = waits[rows]
        self._due = ((1 - torch.rand_like(waits)) * self._waits).to(device)
        self._waits = self._waits.to(device)
        self.state = {"waits": self._waits, "due": self._due}

    def next_round(self) -> tuple[Tensor, float]:
        """The rows of the next few batches, and the batches in an epoch at the present waits."""
        rows = self._due.topk(self._steps * self.size, largest=False).indices
        rows = rows[torch.randperm(len(rows), device=rows.device)]
        return rows.view(-1, self.size), float(self._waits.reciprocal().sum()) / self.size

    def fetch(self, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The images as floats, their labels, and how many images each stands for: its wait."""
        mapped = isinstance(self._images, np.ndarray)
        images = torch.from_numpy(self._images[rows.numpy()]) if mapped else self._images[rows]
        return torch.as_tensor(images).float(), self._labels[rows], self._waits[rows]

    def postpone(self, rows: Tensor, waits: Tensor | None) -> None:
        """Gives the images a random place in a later epoch."""
        if waits is not None:
            self._waits[rows] = (
                waits.reciprocal().lerp_(self._waits[rows].reciprocal(), _MEMORY).reciprocal_()
            )
        epoch = (self._due[rows] + self._waits[rows]).floor_()
        self._due[rows] = epoch + torch.rand_like(epoch)
