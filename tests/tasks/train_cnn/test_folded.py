import copy

import pytest
import torch
from torch import nn

from digitflow.tasks.train_cnn.folded import Folded


@pytest.mark.parametrize(("channels", "kernel", "stride"), [(1, 3, 1), (3, (4, 3), (2, 1))])
def test_it_learns_and_predicts_as_the_two_layers_do(channels, kernel, stride):
    torch.manual_seed(0)
    plain = nn.Sequential(nn.Conv2d(channels, 8, kernel, stride, padding=1), nn.BatchNorm2d(8)).double()
    for weight in plain.parameters():
        nn.init.normal_(weight)
    folded, planes = Folded(*copy.deepcopy(plain)), torch.rand(5, channels, 9, 7).double()

    def outcome(layers):
        outputs = layers(planes)
        gradients = torch.autograd.grad(outputs.sin().sum(), list(layers.parameters()))
        return outputs, gradients, list(layers.buffers()), layers.eval()(planes)

    torch.testing.assert_close(outcome(folded), outcome(plain))
