"""A model's answers on a few images of noise, which show whether it still computes what it was scored on.

Weights mean nothing without their code, and an upgrade may change that code and still load them.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from .dataset import Schema
from .errors import DigitflowError
from .job import Folder
from .model import Scorer

FILE = "probes.safetensors"

_COUNT = 4
_TOLERANCE = 0.01  # Far above the difference between one processor's rounding and another's.


def noise(schema: Schema, count: int) -> np.ndarray:
    """Stored images, from dense to sparse."""
    rng, (low, high) = np.random.default_rng(0), schema.pixel_range
    sparsity = np.geomspace(1, 30, count).reshape(-1, 1, 1, 1)
    return (low + (high - low) * rng.random((count, *schema.shape)) ** sparsity).astype(np.float32)


def record(folder: Path, scorers: Mapping[str, Scorer], schema: Schema) -> None:
    images = noise(schema, _COUNT)
    answers = {name: np.ascontiguousarray(scorer(images)) for name, scorer in scorers.items()}
    (folder / FILE).write_bytes(save({"images": images, **answers}))


def check(folder: Folder, name: str, scorer: Scorer) -> None:
    recorded = load_file(folder / FILE)
    if not np.allclose(scorer(recorded["images"]), recorded[name], _TOLERANCE, _TOLERANCE):
        raise DigitflowError(
            f"This {name} no longer gives the answers that it gave when it was scored. "
            "It was probably made by another version of digitflow.\nRun its source again to train a new one."
        )
