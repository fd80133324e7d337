"""The convolutional networks."""

from collections import OrderedDict
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..dataset import Schema
from ..training.layers import Standardise, Temperature


class Block(NamedTuple):
    filters: int
    kernel: int
    stride: int = 1
    padding: int = 0
    pool: bool = False
    norm: bool = True


BLOCKS = {
    "small": (Block(16, 6, 2, norm=False), Block(48, 4, 2), Block(64, 3)),
    "medium": (Block(32, 6, 2, norm=False), Block(64, 3, pool=True), Block(64, 3)),
    "large": (
        Block(32, 5, 2, 2, norm=False),
        Block(64, 3, 1, 1),
        Block(96, 3, 2, 1),
        Block(96, 3, 1, 1),
        Block(128, 3, 2, 1),
    ),
    "classic": (Block(64, 3, 1, 1, True), Block(32, 3, 1, 1, True), Block(32, 3, 1, 1, True)),
}

SIDE = 28


class Planes(nn.Module):
    def __init__(self, size: tuple[int, int]) -> None:
        super().__init__()
        self.size = size

    def forward(self, images: Tensor) -> Tensor:
        planes = images.permute(0, 3, 1, 2)
        return (
            planes
            if planes.shape[2:] == self.size
            else nn.functional.interpolate(planes, self.size, mode="bilinear")
        )


def build(name: str, schema: Schema) -> nn.Sequential:
    height, width, channels = schema.shape
    height, width = max(height, SIDE), max(width, SIDE)
    planes = Planes((height, width))
    blocks = []
    for b in BLOCKS[name]:
        layers: list[nn.Module] = [
            nn.Conv2d(channels, b.filters, b.kernel, b.stride, b.padding, bias=not b.norm)
        ]
        layers += [nn.MaxPool2d(2)] * b.pool + [nn.BatchNorm2d(b.filters, momentum=0.3)] * b.norm
        blocks.append(nn.Sequential(*layers, nn.ReLU(inplace=True)))
        channels = b.filters
        height, width = (
            ((s + 2 * b.padding - b.kernel) // b.stride + 1) // (1 + b.pool) for s in (height, width)
        )
    features = channels * height * width
    head = nn.Linear(features, len(schema.classes))
    nn.init.zeros_(head.weight)
    layers_ = OrderedDict[str, nn.Module](
        pixels=Standardise(schema),
        planes=planes,
        blocks=nn.Sequential(*blocks),
        flatten=nn.Flatten(),
        head=head,
        temperature=Temperature(features**0.5 / 20),
    )
    return nn.Sequential(layers_).to(memory_format=torch.channels_last)
