"""The convolutional networks."""

import math
from collections import OrderedDict
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..dataset import Schema
from ..training.layers import Standardise, Temperature
from .folded import Folded


class Block(NamedTuple):
    filters: int
    kernel: int
    stride: int = 1
    padding: int = 0
    pool: bool = False


BLOCKS = {
    "small": (Block(16, 6, stride=2, pool=True), Block(64, 3)),
    "medium": (Block(16, 5, pool=True), Block(48, 3, pool=True), Block(96, 3)),
    "large": (Block(32, 5, padding=1, pool=True), Block(64, 3, padding=1, pool=True), Block(96, 3)),
    "classic": tuple(Block(filters, 3, padding=1, pool=True) for filters in (64, 32, 32)),
}

# A shorter side is enlarged to the first of these. Past the second, the first layer takes longer strides.
_SHORTEST_SIDE = 28
_LONGEST_SIDE = 48

_DENSE_UNITS = 128
_NORM_MOMENTUM = 0.15


class Planes(nn.Module):
    """Puts the channels first, as convolutions index them. In memory they stay last, which is faster."""

    def __init__(self, height: int, width: int) -> None:
        super().__init__()
        self.size = max(height, _SHORTEST_SIDE), max(width, _SHORTEST_SIDE)
        self.enlarges = self.size != (height, width)

    def forward(self, images: Tensor) -> Tensor:
        planes = images.permute(0, 3, 1, 2)
        return nn.functional.interpolate(planes, self.size, mode="bilinear") if self.enlarges else planes


class Features(nn.Module):
    """Flattens the planes in the order in which they lie in memory, so that nothing is copied."""

    def forward(self, planes: Tensor) -> Tensor:
        return planes.permute(0, 2, 3, 1).flatten(1)


def build(name: str, schema: Schema) -> nn.Sequential:
    height, width, channels = schema.shape
    planes, classic = Planes(height, width), name == "classic"
    size, blocks = planes.size, nn.Sequential()
    for block in BLOCKS[name]:
        convolution = _convolution(block, channels, size, bias=classic or not blocks)
        blocks.append(_classic_block(convolution) if classic else _block(convolution, block.pool))
        channels = block.filters
        size = tuple(
            ((side + 2 * block.padding - kernel) // stride + 1) // (2 if block.pool else 1)
            for side, kernel, stride in zip(size, convolution.kernel_size, convolution.stride, strict=True)
        )
    layers = OrderedDict[str, nn.Module](
        pixels=Standardise(schema),
        planes=planes,
        blocks=blocks,
        head=(_classic_head if classic else _head)(channels * math.prod(size), len(schema.classes)),
        temperature=Temperature(1.0 if classic else 0.75),
    )
    network = nn.Sequential(layers)
    for weight in network.parameters():
        if weight.ndim == 4:
            weight.data = torch.empty_like(weight, memory_format=torch.channels_last).copy_(weight.data)
    return network


def _convolution(block: Block, channels: int, size: tuple[int, ...], bias: bool) -> nn.Conv2d:
    """On a large image its kernel widens with its stride, so that it still sees every pixel."""
    down, across = (block.stride * math.ceil(side / _LONGEST_SIDE) for side in size)
    overlap = block.kernel - block.stride
    kernel = down + overlap, across + overlap
    return nn.Conv2d(channels, block.filters, kernel, (down, across), block.padding, bias=bias)


def _block(convolution: nn.Conv2d, pool: bool) -> nn.Sequential:
    """Pooling comes first, which leaves a quarter of the work. The first layer has a bias and no norm."""
    block = nn.Sequential(convolution)
    if pool:
        block.append(nn.MaxPool2d(2))
    if convolution.bias is None:
        block.append(nn.BatchNorm2d(convolution.out_channels, momentum=_NORM_MOMENTUM))
    return block.append(nn.ReLU(inplace=True))


def _head(features: int, classes: int) -> nn.Sequential:
    output = nn.Linear(_DENSE_UNITS, classes)
    nn.init.zeros_(output.weight)
    return nn.Sequential(
        Features(),
        nn.Linear(features, _DENSE_UNITS, bias=False),
        nn.BatchNorm1d(_DENSE_UNITS, momentum=_NORM_MOMENTUM),
        nn.ReLU(inplace=True),
        output,
    )


def _classic_block(convolution: nn.Conv2d) -> nn.Sequential:
    """ReLU and max pooling give the same in either order, and this order is less work."""
    norm = nn.BatchNorm2d(convolution.out_channels)
    small_patches = convolution.weight[0].numel() <= convolution.out_channels
    normed = Folded(convolution, norm) if small_patches else nn.Sequential(convolution, norm)
    return nn.Sequential(normed, nn.MaxPool2d(2), nn.ReLU(inplace=True))


def _classic_head(features: int, classes: int) -> nn.Sequential:
    return nn.Sequential(
        Features(),
        *(nn.Linear(features, 64), nn.ReLU(), nn.Dropout(0.25)),
        *(nn.Linear(64, 32), nn.ReLU(), nn.Dropout(0.25)),
        nn.Linear(32, classes),
    )
