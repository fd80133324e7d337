"""A run's images and networks in PyTorch's own layout: channels first, from 0 to 1."""

from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import Dataset

from .dataset import Schema, load_schema, load_split


class Images(Dataset[tuple[Tensor, Tensor]]):
    """Gives an image (channels, height, width) from 0 to 1 and its label, or for a slice a batch of each."""

    def __init__(self, folder: Path, split: str) -> None:
        self._place = folder, split
        self._schema, self._split = load_schema(folder), load_split(folder, split)
        self.classes = list(self._schema.classes)

    def __len__(self) -> int:
        return len(self._split.labels)

    def __getitem__(self, index: int | slice) -> tuple[Tensor, Tensor]:
        images = self._schema.to_unit(np.asarray(self._split.images[index]))
        return torch.from_numpy(images).movedim(-1, -3).contiguous(), torch.tensor(self._split.labels[index])

    def __reduce__(self) -> tuple[type[Self], tuple[Path, str]]:
        """A DataLoader's workers map the file for themselves, in place of being sent a copy."""
        return type(self), self._place


class Network(nn.Module):
    """Takes batches of `Images`, and gives calibrated logits."""

    def __init__(self, trained: nn.Module, schema: Schema) -> None:
        super().__init__()
        self.trained, self.schema = trained, schema
        self.eval()

    def forward(self, images: Tensor) -> Tensor:
        low, high = self.schema.pixel_range
        return self.trained(images.movedim(1, -1) * (high - low) + low)
