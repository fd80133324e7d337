"""Running a trained network."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np
import torch
from torch import nn

from .hardware import default_threads, reuse_memory, using_threads

# The activations of so few images stay in the processor's cache.
_IMAGES_PER_BLOCK = 64
_VALUES_PER_BLOCK = 100_000

Network = TypeVar("Network", bound=nn.Module)


def restore(build: Callable[[], Network], weights: Mapping[str, np.ndarray]) -> Network:
    with torch.random.fork_rng([]):
        network = build()
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    return network.eval().requires_grad_(False)


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}


def apply(
    network: nn.Module, images: np.ndarray, each_block: Callable[[], None] = lambda: None
) -> np.ndarray:
    """The outputs of a network on the CPU, in float32, for stored images.

    Every block has the same size, padded if need be. Kernels are chosen by size and round differently, and
    an image's answer must not depend on its company.
    """
    size = min(_IMAGES_PER_BLOCK, max(1, _VALUES_PER_BLOCK // int(np.prod(images.shape[1:]))))
    block = np.zeros((size, *images.shape[1:]), np.float32)
    outputs = []
    reuse_memory()
    with using_threads(default_threads()), torch.inference_mode():
        for start in range(0, max(1, len(images)), size):
            each_block()
            part = images[start : start + size]
            block[: len(part)] = part
            outputs.append(network(torch.from_numpy(block))[: len(part)].numpy())
    return np.concatenate(outputs)
