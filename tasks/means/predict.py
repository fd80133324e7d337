"""The nearest class mean, by each distance."""

from functools import partial

import numpy as np

from ..calibration import rule_out
from ..job import Folder
from ..model import Fitted, Scorer, load_model
from .distances import DISTANCES


def load(folder: Folder) -> dict[str, Scorer]:
    model = load_model(folder)
    return {name: partial(_score, model, name) for name in DISTANCES}


def _score(model: Fitted, name: str, images: np.ndarray) -> np.ndarray:
    counts = model.weights["counts"]
    means = model.weights["means"].reshape(len(counts), -1)
    distances = DISTANCES[name](model.schema.to_unit(images).reshape(-1, means.shape[1]), means)
    return rule_out(-distances / model.config["temperatures"][name], counts == 0)
