import pytest
import torch
from torch import nn

from digitflow.tasks.dataset import Schema
from digitflow.tasks.errors import DigitflowError
from digitflow.tasks.export import to_onnx


class Untraceable(nn.Module):
    def forward(self, images):
        return images.flatten(1) * (1 if torch.jit.is_tracing() else -1)


def test_a_graph_that_onnxruntime_answers_differently_is_refused():
    with pytest.raises(DigitflowError, match="differ from PyTorch's"):
        to_onnx(Untraceable(), Schema((1, 2, 1), ("a", "b"), (0, 1), (0,), (1,)))
