"""Batch norm folded into the convolution before it, even while training."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, pad


class Folded(nn.Module):
    """A convolution and its batch norm, with the outputs, gradients and statistics of the two in a row.

    A filter's mean and variance over the batch follow from the mean and covariance of the patches that it
    sees. Where a patch has few values these cost little, and the norm need not pass over the large output.
    """

    def __init__(self, convolution: nn.Conv2d, norm: nn.BatchNorm2d) -> None:
        super().__init__()
        self.convolution, self.norm = convolution, norm

    def forward(self, planes: Tensor) -> Tensor:
        convolution, norm = self.convolution, self.norm
        if not self.training:
            return norm(convolution(planes))
        own_bias = convolution.get_parameter("bias")
        with torch.autocast(planes.device.type, enabled=False):
            patches, filters = self._patches(planes), convolution.weight.flatten(1)
            count, centre = patches.shape[1], patches.mean(1)
            patches = patches - centre[:, None]
            mean = filters @ centre + own_bias
            variance = (filters @ (patches @ patches.T / count) * filters).sum(1).clamp(min=0)
        for name, value in (("running_mean", mean), ("running_var", variance * count / (count - 1))):
            norm.get_buffer(name).lerp_(value.detach(), cast(float, norm.momentum))
        norm.get_buffer("num_batches_tracked").add_(1)

        gain = norm.weight * (variance + norm.eps).rsqrt()
        weight = convolution.weight * gain.view(-1, 1, 1, 1)
        bias = norm.bias + gain * (own_bias - mean)
        return conv2d(planes, weight, bias, convolution.stride, convolution.padding)

    def _patches(self, planes: Tensor) -> Tensor:
        """One column for each place that the filters visit."""
        (height, width), (down, across) = self.convolution.kernel_size, self.convolution.stride
        padded = pad(planes, [int(self.convolution.padding[0])] * 4)
        windows = padded.unfold(2, height, down).unfold(3, width, across)
        return windows.permute(1, 4, 5, 0, 2, 3).reshape(planes.shape[1] * height * width, -1)
