"""The trained perceptron."""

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
    return {"mlp": partial(apply, network(folder))}


def hidden_activations(folder: Folder, images: np.ndarray) -> np.ndarray:
    return apply(network(folder)[:-2], images)
