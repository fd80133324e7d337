import copy

import pytest
import torch
from torch import nn

from digitflow.tasks.training import optimizers


@pytest.mark.parametrize("shape", [(16, 200), (200, 16)])
def test_orthogonalising_evens_out_the_singular_values(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    evened = optimizers.orthogonalise(left * torch.linspace(100, 1000, 16) @ right)
    assert torch.allclose(left.T @ evened @ right.T, torch.eye(16), atol=0.35)
    assert not optimizers.orthogonalise(torch.zeros(shape)).any()


@pytest.mark.parametrize(
    ("name", "reference"),
    [("adam", torch.optim.Adam), ("sgd", lambda weights, lr: torch.optim.SGD(weights, lr, momentum=0.9))],
)
def test_steps_are_those_of_torch_whatever_the_gradients_layout(name, reference):
    torch.manual_seed(0)
    ours = nn.Conv2d(3, 4, 3).to(memory_format=torch.channels_last)
    theirs = copy.deepcopy(ours)
    optimizer, expected = optimizers.make(name, ours, False), reference(theirs.parameters(), 0.01)
    for _ in range(3):
        for weight in theirs.parameters():
            weight.grad = torch.randn(weight.shape) / 10
        optimizer.update([weight.grad for weight in theirs.parameters()], torch.tensor(0.01))
        expected.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())
