"""The first and last layers of every network, which make it take stored pixels and give calibrated logits."""

import torch
from torch import Tensor, nn

from ..dataset import Schema


class Standardise(nn.Module):
    """Gives stored pixels (count, height, width, channels) a mean of 0 and a deviation of 1."""

    centre: Tensor
    scale: Tensor

    def __init__(self, schema: Schema) -> None:
        super().__init__()
        low, high = schema.pixel_range
        self.register_buffer("centre", torch.tensor([low + mean * (high - low) for mean in schema.mean]))
        self.register_buffer("scale", torch.tensor([1 / (std * (high - low)) for std in schema.std]))

    def forward(self, images: Tensor) -> Tensor:
        return (images - self.centre).mul_(self.scale)


class Temperature(nn.Module):
    """Divides the logits by a number that is not learnt but fitted afterwards."""

    value: Tensor

    def __init__(self, value: float = 1.0) -> None:
        super().__init__()
        self.register_buffer("value", torch.tensor(value))

    def forward(self, logits: Tensor) -> Tensor:
        return logits.float() / self.value


class Ensemble(nn.ModuleList):
    """Averages its members' logits. Networks from different seeds make partly different mistakes."""

    def forward(self, images: Tensor) -> Tensor:
        return torch.stack([member(images) for member in self]).mean(0)
