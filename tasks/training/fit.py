"""What the training stages share: from a job to a trained, calibrated network."""

import json
import time
from collections.abc import Callable
from dataclasses import fields, replace

import numpy as np
import torch
from torch import nn

from ..calibration import fit_temperature
from ..dataset import load_schema, load_split
from ..errors import DigitflowError
from ..job import Job
from .curves import DivergedError
from .hardware import Hardware, choose
from .loop import Trained, Training, train
from .recipe import Recipe
from .scoring import apply

_MOST_HELD_OUT = 1000

# Below this many images, none can be spared for calibration.
_SMALL_SET = 2000


def fit(job: Job, section: str, build: Callable[[], nn.Module]) -> nn.Module:
    """Also writes history.json and the job's facts. The network must end in a layer named `temperature`."""
    settings = job.section(section) | {"seed": job.settings["seed"]}
    recipe = Recipe(**{field.name: settings[field.name] for field in fields(Recipe)})
    schema, split = load_schema(job.inputs["stack"]), load_split(job.inputs["stack"], "train")
    started = time.perf_counter()
    hardware = choose(section, settings["device"], settings["precision"], job.settings.get("train.threads"))
    job.log(_announce(hardware, settings["device"]))
    try:
        trained = _calibrated(Training(build, schema, split, recipe, hardware), job)
    except DivergedError as error:
        for path in job.checkpoints.glob("*.npz") if job.checkpoints else ():
            path.unlink()
        raise DigitflowError(
            f"Training diverged: {error}.\n"
            f"{section}.lr is {recipe.lr:g}; try a lower rate, such as --set {section}.lr={recipe.lr / 10:g}"
        ) from None
    except torch.OutOfMemoryError:
        raise DigitflowError(
            f"{hardware.name} has too little free memory for {len(split.labels):,} images and a batch.\n"
            f"Lower {section}.batch_size, or use --set {section}.device=cpu"
        ) from None
    job.facts.update(
        fit_seconds=trained.earlier_seconds + time.perf_counter() - started,
        device=hardware.name,
        precision=hardware.precision,
        threads=hardware.threads,
    )
    (job.out / "history.json").write_bytes(json.dumps(trained.history).encode())
    return trained.network


def hold_out(labels: np.ndarray, seed: int) -> np.ndarray:
    """The rows to calibrate on: a like share of each class, but never a class's only image."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    spare = np.delete(by_class, np.unique(labels[by_class], return_index=True)[1])
    wanted = len(labels) // 4 if len(labels) < _SMALL_SET else min(_MOST_HELD_OUT, len(labels) // 20)
    return np.sort(spare[np.linspace(0, len(spare) - 1, min(wanted, len(spare))).astype(int)])


def _calibrated(training: Training, job: Job) -> Trained:
    """A network is too sure of what it has seen, so its temperature is fitted on images that it has not.

    For a small set that network is only a rehearsal. It lends its temperature to one trained on every image.
    """
    split = training.split
    everything, held = np.arange(len(split.labels)), hold_out(split.labels, training.recipe.seed)
    parts = 2 if len(held) and len(everything) < _SMALL_SET else 1

    def part(index: int, rows: np.ndarray) -> Trained:
        share = replace(job, progress=lambda done, _, note: job.progress(index + done, parts, note))
        return train(training, rows, share, job.checkpoints and job.checkpoints / f"training-{index}.npz")

    trained = part(0, np.delete(everything, held))
    if not len(held):
        return trained
    logits = apply(trained.network, split.images[held], lambda: job.progress(1, parts, "calibrating"))
    temperature = fit_temperature(logits, split.labels[held])
    if parts == 2:
        final = part(1, everything)
        trained = replace(final, earlier_seconds=trained.earlier_seconds + final.earlier_seconds)
    trained.network.get_buffer("temperature.value").mul_(temperature)
    return trained


def _announce(hardware: Hardware, wanted: str) -> str:
    if hardware.device.type != "cpu":
        return f"Training on {hardware.name} in {hardware.precision}"
    where = "No GPU found: training on the CPU" if wanted == "auto" else "Training on the CPU"
    return f"{where} in {hardware.precision}, with {hardware.threads} thread{'s' * (hardware.threads > 1)}"
