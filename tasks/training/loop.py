"""The training loop: it paces the steps, reports on them and keeps checkpoints."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from ..dataset import Schema, Split
from ..job import Job
from . import checkpoint
from .augment import warp_for
from .batches import Batches
from .curves import DivergedError
from .difficulty import first_waits
from .hardware import Hardware, reuse_memory
from .recipe import Recipe
from .step import Trainer

PROGRESS_SECONDS = 0.2
CHECKPOINT_SECONDS = 2.0


@dataclass(frozen=True)
class Training:
    """What is trained, on what, and how."""

    build: Callable[[], nn.Module]
    schema: Schema
    split: Split
    recipe: Recipe
    hardware: Hardware


@dataclass(frozen=True)
class Trained:
    network: nn.Module
    """On the CPU, in eval mode."""

    history: dict[str, list[float]]

    earlier_seconds: float
    """The time that interrupted runs spent on the steps that this one did not repeat."""


def train(training: Training, rows: np.ndarray, job: Job, path: Path | None) -> Trained:
    """Trains a new network on `rows`, going on from the checkpoint at `path` if there is one."""
    recipe, hardware = training.recipe, training.hardware
    fewest = recipe.fewest_steps(len(rows))
    reuse_memory()
    with hardware.borrowed():
        trainer = _set_up(training, rows, job)
        position = torch.zeros(3, dtype=torch.float64)
        state = trainer.state() | {"position": position}
        if path and checkpoint.restore(path, state):
            job.log(f"Resuming from the checkpoint at step {int(position[0]):,} ({position[1]:.0%} done)")
        step, done, earlier_seconds = int(position[0]), float(position[1]), float(position[2])
        started = reported = saved = time.perf_counter()
        while done < 1:
            # A round's randomness depends on its step alone, so a checkpoint needs no generator's state.
            hardware.seed(_mixed(1 + step, recipe.seed))
            batches, per_epoch = trainer.batches.next_round()
            pace = 1 / max(recipe.epochs * per_epoch, fewest)
            for batch in batches:
                trainer.take(batch, step, done)
                step, done = step + 1, done + pace
                if done >= 1:
                    break
                if time.perf_counter() - reported >= PROGRESS_SECONDS:
                    job.progress(done, 1, f"loss {trainer.curves.latest_loss():.3f}")
                    reported = time.perf_counter()
            if path and time.perf_counter() - saved >= CHECKPOINT_SECONDS:
                saved = time.perf_counter()
                position.numpy()[:] = step, done, earlier_seconds + saved - started
                checkpoint.save(path, state)
        trainer.curves.check_end()
        network = trainer.network.cpu().eval()
        if not all(tensor.isfinite().all() for tensor in network.state_dict().values()):
            raise DivergedError("the weights overflowed")
    job.progress(1, 1, f"loss {trainer.curves.latest_loss():.3f}")
    # A small set takes more passes than the recipe asks for.
    epochs = max(recipe.epochs, fewest * trainer.batches.size / len(rows))
    return Trained(network, trainer.curves.history(epochs), earlier_seconds)


def _set_up(training: Training, rows: np.ndarray, job: Job) -> Trainer:
    split, recipe, device = training.split, training.recipe, training.hardware.device
    torch.default_generator.manual_seed(_mixed(0, recipe.seed))
    network = training.build()
    waits = torch.ones(len(split.labels))
    if recipe.skip_easy:
        waits = first_waits(split, rows, recipe.seed, lambda *_: job.progress(0, 1, "finding easy images"))
    batches = Batches(split, rows, recipe.batch_for(len(rows), split.images[0].size), waits, device)
    warp = warp_for(split.images, training.schema, recipe.augment, device) if recipe.augment else None
    return Trainer(network, batches, warp, recipe, training.hardware)


def _mixed(*numbers: int) -> int:
    """A seed of 32 bits, which is all that torch's generator uses."""
    return int(np.random.SeedSequence(numbers).generate_state(1)[0])
