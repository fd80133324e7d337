"""Projects images on the principal components and classifies them there."""

from dataclasses import fields

import numpy as np

from ..calibration import rule_out
from ..job import Folder
from ..model import Scorer, load_model
from .quadratic import Quadratic


def load(folder: Folder) -> dict[str, Scorer]:
    model = load_model(folder)
    origin, axes = model.weights["origin"], model.weights["axes"].astype(np.float64)
    classifier = Quadratic(*(model.weights[field.name] for field in fields(Quadratic)))

    def score(images: np.ndarray) -> np.ndarray:
        # In float32 the rounding, and so an image's answer, would depend on the size of its block.
        points = np.subtract(images.reshape(-1, len(origin)), origin, dtype=np.float64) @ axes.T
        return rule_out(classifier.logits(points) / model.config["temperature"], classifier.counts == 0)

    return {"pca": score}
