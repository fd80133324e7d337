"""The files of a fitted model: safetensors for its weights and JSON for the rest, never a pickle."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save

from .dataset import Schema
from .job import Folder

# Takes stored images (count, height, width, channels) and gives calibrated logits (count, classes).
Scorer = Callable[[np.ndarray], np.ndarray]

# A model's `predict.load`. One fit may give several scorers, such as `means_l1` and `means_l2`.
Loader = Callable[[Folder], Mapping[str, Scorer]]


@dataclass(frozen=True)
class Fitted:
    schema: Schema
    weights: Mapping[str, np.ndarray]
    config: Mapping[str, Any]


def save_model(folder: Path, model: Fitted) -> None:
    weights = {name: np.asarray(array, order="C") for name, array in model.weights.items()}
    (folder / "model.safetensors").write_bytes(save(weights))
    description = {"schema": asdict(model.schema), "config": model.config}
    (folder / "model.json").write_bytes(json.dumps(description, indent=2).encode())


def load_model(folder: Folder) -> Fitted:
    description = _description(folder)
    weights = load_file(folder / "model.safetensors")
    return Fitted(Schema.from_json(description["schema"]), weights, description["config"])


def load_model_schema(folder: Folder) -> Schema:
    """Without reading the weights."""
    return Schema.from_json(_description(folder)["schema"])


def _description(folder: Folder) -> dict[str, Any]:
    return json.loads((folder / "model.json").read_bytes())
