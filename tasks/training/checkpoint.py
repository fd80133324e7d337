"""The state of an unfinished training, as one NumPy archive with no pickle in it."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor


def save(path: Path, state: Mapping[str, Tensor]) -> None:
    """Replaces the last checkpoint in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_suffix(".partial.npz")
    np.savez(aside, allow_pickle=False, **{name: tensor.cpu().numpy() for name, tensor in state.items()})
    aside.replace(path)


def restore(path: Path, state: Mapping[str, Tensor]) -> bool:
    """Fills every tensor of `state`, or none if the checkpoint is missing, damaged or of another shape."""
    try:
        with path.open("rb") as file, np.load(file) as archive:
            if archive.zip.testzip():
                return False
            saved = {name: torch.from_numpy(archive[name]) for name in state}
    except (OSError, EOFError, KeyError, ValueError, RuntimeError, zipfile.BadZipFile):
        return False
    if any(saved[name].shape != tensor.shape for name, tensor in state.items()):
        return False
    for name, tensor in state.items():
        tensor.copy_(saved[name])
    return True
