"""What the training stages share: from a job to a trained, calibrated network."""

import json
import time
from collections.abc import Callable
from dataclasses import fields

import numpy as np
import torch
from torch import nn

from ..calibration import fit_temperature
from ..dataset import load_split
from ..errors import DigitflowError
from ..job import Job
from .hardware import Hardware, choose
from .loop import DivergedError, train
from .recipe import Recipe
from .scoring import apply

_MOST_HELD_OUT = 1000
_FEWEST_HELD_OUT = 20
_MOST_POINTS = 200


def fit(job: Job, section: str, build: Callable[[], nn.Module]) -> nn.Module:
    """Also writes history.json and the job's facts. The network must end in a layer named `temperature`."""
    settings = job.section(section) | {"seed": job.settings["seed"]}
    recipe = Recipe(**{field.name: settings[field.name] for field in fields(Recipe)})
    split = load_split(job.inputs["stack"], "train")
    started = time.perf_counter()
    hardware = choose(section, settings["device"], settings["precision"], job.settings.get("train.threads"))
    job.log(_announce(hardware, settings["device"]))
    rows, held_out = hold_out(split.labels, recipe.seed)
    try:
        trained = train(build, split, rows, recipe, hardware, job)
    except DivergedError as error:
        raise DigitflowError(
            f"Training diverged: {error}.\n"
            f"{section}.lr is {recipe.lr:g}; try a lower rate, such as --set {section}.lr={recipe.lr / 10:g}"
        ) from None
    except torch.OutOfMemoryError:
        raise DigitflowError(
            f"{hardware.name} has too little free memory for {len(split.labels):,} images and a batch.\n"
            f"Lower {section}.batch_size, or use --set {section}.device=cpu"
        ) from None
    if len(held_out):
        logits = apply(trained.network, split.images[held_out])
        trained.network.get_buffer("temperature.value").mul_(fit_temperature(logits, split.labels[held_out]))
    job.facts.update(
        fit_seconds=trained.earlier_seconds + time.perf_counter() - started,
        device=hardware.name,
        precision=hardware.precision,
        threads=hardware.threads,
    )
    (job.out / "history.json").write_bytes(json.dumps(_history(trained.curves, recipe.epochs)).encode())
    return trained.network


def hold_out(labels: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows to train on, and the rows to fit the temperature on: a network is too sure of what it has seen.

    Those are at most a tenth of each class, and none where that would be too few to tell anything.
    """
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    counts = np.bincount(labels)
    by_class = np.split(shuffled[np.argsort(labels[shuffled], kind="stable")], counts.cumsum()[:-1])
    spare = np.concatenate([rows[: len(rows) // 10] for rows in by_class])
    held = np.sort(np.random.default_rng(seed).permutation(spare)[:_MOST_HELD_OUT])
    held = held if len(held) >= _FEWEST_HELD_OUT else held[:0]
    return np.delete(np.arange(len(labels)), held), held


def _announce(hardware: Hardware, wanted: str) -> str:
    if hardware.device.type != "cpu":
        return f"Training on {hardware.name} in {hardware.precision}"
    where = "No GPU found: training on the CPU" if wanted == "auto" else "Training on the CPU"
    return f"{where} in {hardware.precision}, with {hardware.threads} thread{'s' * (hardware.threads > 1)}"


def _history(curves: np.ndarray, epochs: float) -> dict[str, list[float]]:
    """The curves averaged over stretches of steps, each named for its last."""
    stretches = np.array_split(curves.astype(np.float64), min(len(curves), _MOST_POINTS))
    steps = np.cumsum([len(stretch) for stretch in stretches])
    loss, accuracy = np.array([stretch.mean(axis=0) for stretch in stretches]).round(5).T
    columns = {
        "step": steps,
        "epoch": (steps * epochs / len(curves)).round(5),
        "loss": loss,
        "accuracy": accuracy,
    }
    return {name: column.tolist() for name, column in columns.items()}
