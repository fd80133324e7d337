import pytest
import torch
from torch import nn

from digitflow.tasks.dataset import Schema
from digitflow.tasks.train_cnn.network import BLOCKS, build


def schema(shape, classes=10):
    return Schema(shape, tuple(map(str, range(classes))), (0, 255), (0.1,) * shape[2], (0.3,) * shape[2])


def test_the_classic_network_is_the_one_described():
    network = build("classic", schema((28, 28, 1)))
    assert sum(weight.numel() for weight in network.parameters()) == 49_514
    assert [layer.p for layer in network.modules() if isinstance(layer, nn.Dropout)] == [0.25, 0.25]

    ours = plain = torch.randn(4, 1, 28, 28)
    for block in network.blocks:
        convolution, norm = block[0].children()
        ours, plain = block(ours), nn.functional.max_pool2d(norm(convolution(plain)).relu(), 2)
    assert ours.shape == (4, 32, 3, 3)
    torch.testing.assert_close(ours, plain, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", BLOCKS)
@pytest.mark.parametrize(
    "shape", [(1, 1, 1), (27, 29, 3), (48, 48, 1), (49, 49, 3), (3, 700, 1), (97, 50, 1), (512, 512, 3)]
)
def test_every_network_takes_every_size_and_stays_small(name, shape):
    network = build(name, schema(shape, 3))
    assert network(torch.zeros(2, *shape)).shape == (2, 3)
    assert sum(weight.numel() for weight in network.parameters()) < 2_000_000
