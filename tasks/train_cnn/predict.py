"""The trained convolutional network."""

from functools import partial

import numpy as np
from torch import nn

from ..job import Folder
from ..model import Scorer, load_model
from ..training.layers import Ensemble
from ..training.scoring import apply, restore
from .network import build


def network(folder: Folder) -> Ensemble:
    """Takes stored pixels as float32 (count, height, width, channels), and gives calibrated logits."""
    model = load_model(folder)
    name, members = model.config["network"], range(model.config["members"])
    return restore(lambda: Ensemble(build(name, model.schema) for _ in members), model.weights)


def load(folder: Folder) -> dict[str, Scorer]:
    return {"cnn": partial(apply, network(folder))}


def first_filters(folder: Folder) -> np.ndarray:
    """The first member's, as (filters, height, width, channels)."""
    return next(network(folder).parameters()).numpy().transpose(0, 2, 3, 1)


def feature_maps(folder: Folder, images: np.ndarray) -> list[np.ndarray]:
    """The output of each of the first member's blocks, as (count, filters, height, width)."""
    pixels, planes, blocks, *_ = network(folder)[0].children()
    blocks = list(blocks.children())
    return [
        apply(nn.Sequential(pixels, planes, *blocks[: depth + 1]), images) for depth in range(len(blocks))
    ]
