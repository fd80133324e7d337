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
from .layers import Ensemble
from .loop import Trained, Training, train
from .recipe import Recipe
from .scoring import apply

_MOST_HELD_OUT = 1000

# Below this many images, none can be spared for calibration.
_SMALL_SET = 2000


def fit(job: Job, section: str, build: Callable[[], nn.Module], members: int = 1) -> list[nn.Module]:
    """The members of an `Ensemble`. What `build` makes must end in a layer named `temperature`.

    Also writes the first member's history.json, and the job's facts.
    """
    settings = job.section(section) | {"seed": job.settings["seed"]}
    recipe = Recipe(**{field.name: settings[field.name] for field in fields(Recipe)})
    schema, split = load_schema(job.inputs["stack"]), load_split(job.inputs["stack"], "train")
    started = time.perf_counter()
    hardware = choose(section, settings["device"], settings["precision"], job.settings.get("train.threads"))
    job.log(_announce(hardware, settings["device"]))
    try:
        trained, earlier_seconds = _calibrated(Training(build, schema, split, recipe, hardware), members, job)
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
        fit_seconds=earlier_seconds + time.perf_counter() - started,
        device=hardware.name,
        precision=hardware.precision,
        threads=hardware.threads,
    )
    (job.out / "history.json").write_bytes(json.dumps(trained[0].history).encode())
    return [each.network for each in trained]


def hold_out(labels: np.ndarray, seed: int) -> np.ndarray:
    """The rows to calibrate on: a like share of each class, but never a class's only image."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    spare = np.delete(by_class, np.unique(labels[by_class], return_index=True)[1])
    wanted = len(labels) // 4 if len(labels) < _SMALL_SET else min(_MOST_HELD_OUT, len(labels) // 20)
    return np.sort(spare[np.linspace(0, len(spare) - 1, min(wanted, len(spare))).astype(int)])


def _calibrated(training: Training, members: int, job: Job) -> tuple[list[Trained], float]:
    """A network is too sure of what it has seen, so its temperature is fitted on images that it has not.

    For a small set those networks are only a rehearsal. They lend their temperature to others, trained on
    every image. Also gives the seconds that interrupted runs spent.
    """
    split, seed = training.split, training.recipe.seed
    everything, held = np.arange(len(split.labels)), hold_out(split.labels, seed)
    rehearses = len(held) > 0 and len(everything) < _SMALL_SET
    plan = [np.delete(everything, held)] * members + [everything] * members * rehearses

    def part(index: int, rows: np.ndarray) -> Trained:
        # Seeds are below 2**32, so no two runs have a member in common.
        member = replace(training, recipe=replace(training.recipe, seed=seed + index % members * 2**32))
        share = replace(job, progress=lambda done, _, note: job.progress(index + done, len(plan), note))
        return train(member, rows, share, job.checkpoints and job.checkpoints / f"training-{index}.npz")

    parts = [part(index, rows) for index, rows in enumerate(plan)]
    if len(held):
        unseen = Ensemble(each.network for each in parts[:members])
        logits = apply(unseen, split.images[held], lambda: job.progress(1, 1, "calibrating"))
        temperature = fit_temperature(logits, split.labels[held])
        for each in parts[-members:]:
            each.network.get_buffer("temperature.value").mul_(temperature)
    return parts[-members:], sum(each.earlier_seconds for each in parts)


def _announce(hardware: Hardware, wanted: str) -> str:
    if hardware.device.type != "cpu":
        return f"Training on {hardware.name} in {hardware.precision}"
    where = "No GPU found: training on the CPU" if wanted == "auto" else "Training on the CPU"
    return f"{where} in {hardware.precision}, with {hardware.threads} thread{'s' * (hardware.threads > 1)}"
