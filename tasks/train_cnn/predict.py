"""The trained convolutional network."""

from functools import partial

import numpy as np
from torch import nn

from ..job import Folder
from ..model import Scorer, load_model
from ..training.scoring import apply, restore
from .network import build


def network(folder: Folder) -> nn.Sequential:
    """Takes stored pixels as float32 (count, height, width, channels), and gives calibrated logits."""
    model = load_model(folder)
    return restore(partial(build, model.config["network"], model.schema), model.weights)


def load(folder: Folder) -> dict[str, Scorer]:
    return {"cnn": partial(apply, network(folder))}


def first_filters(folder: Folder) -> np.ndarray:
    """(filters, height, width, channels)"""
    return load_model(folder).weights["blocks.0.0.weight"].transpose(0, 2, 3, 1)


def feature_maps(folder: Folder, images: np.ndarray) -> list[np.ndarray]:
    """Each block's output, as (count, filters, height, width)."""
    pixels, planes, blocks, *_ = network(folder)
    blocks = list(blocks.children())
    return [
        apply(nn.Sequential(pixels, planes, *blocks[: depth + 1]), images) for depth in range(len(blocks))
    ]
