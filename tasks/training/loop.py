"""The training loop."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ..dataset import Split
from ..job import Job
from . import checkpoint, optimizers
from .augment import Warp
from .batches import Batches
from .hardware import Hardware
from .recipe import Recipe

PROGRESS_SECONDS = 0.2
CHECKPOINT_SECONDS = 3.0

# The last steps see the images as they are, which is how they will be scored.
_WARPED_SHARE = 0.9


class DivergedError(ArithmeticError):
    """The loss ran away. Going on from a checkpoint would only repeat that."""


@dataclass(frozen=True)
class Trained:
    network: nn.Module
    """On the CPU, in eval mode."""

    curves: np.ndarray
    """Each step's loss and accuracy on its batch."""

    earlier_seconds: float
    """The time that interrupted runs spent on the steps that this one did not repeat."""


class _Training:
    """A network and all else that a step changes."""

    def __init__(
        self, network: nn.Module, split: Split, rows: np.ndarray, recipe: Recipe, hardware: Hardware
    ) -> None:
        self.network, self.recipe, self.hardware = network.to(hardware.device), recipe, hardware
        batch_size = recipe.batch_for(len(rows), split.images[0].size)
        self.steps = recipe.steps_for(len(rows), batch_size)
        self.batches = Batches(split, rows, batch_size, hardware.device)
        self.warp = Warp(*split.images.shape[1:3], hardware.device)
        self.parameters = list(network.parameters())
        self.optimizer = optimizers.make(recipe.optimizer, network, hardware.bfloat16)
        self.curves = torch.zeros(self.steps, 2, device=hardware.device)
        self.first_seed = int(np.random.SeedSequence(recipe.seed).generate_state(1)[0])

    def state(self) -> dict[str, Tensor]:
        moments = {f"optimizer.{index}": tensor for index, tensor in enumerate(self.optimizer.state)}
        return {**self.network.state_dict(), **moments, **self.batches.state, "curves": self.curves}

    def take(self, step: int) -> None:
        """Nothing here reads a value back from the device, so a GPU never waits for the host."""
        # A step's randomness depends on its number alone, so a checkpoint needs no generator's state.
        self.hardware.seed(self.first_seed + step)
        images, labels = self.batches.draw(step)
        if self.recipe.augment and step < _WARPED_SHARE * self.steps:
            images = self.warp(images, self.recipe.augment)
        with torch.autocast(self.hardware.device.type, torch.bfloat16, enabled=self.hardware.bfloat16):
            logits = self.network(images)
        loss = cross_entropy(logits, labels, label_smoothing=self.optimizer.label_smoothing)
        gradients = torch.autograd.grad(loss, self.parameters)
        self.optimizer.update(gradients, self.recipe.lr * self.optimizer.rate(step, self.steps))
        self.curves[step] = torch.stack([loss.detach(), (logits.argmax(1) == labels).float().mean()])


def train(
    build: Callable[[], nn.Module],
    split: Split,
    rows: np.ndarray,
    recipe: Recipe,
    hardware: Hardware,
    job: Job,
) -> Trained:
    """Trains a new network on `rows` of `split`, going on from the job's checkpoint if there is one."""
    with hardware.borrowed():
        torch.default_generator.manual_seed(recipe.seed)
        training = _Training(build(), split, rows, recipe, hardware)
        path = job.checkpoints and job.checkpoints / "training.npz"
        done, seconds = torch.tensor(0), torch.tensor(0.0, dtype=torch.float64)
        state = training.state() | {"done": done, "seconds": seconds}
        if path and checkpoint.restore(path, state):
            job.log(f"Resuming from the checkpoint at step {int(done):,} of {training.steps:,}")
        earlier_seconds = float(seconds)
        started = reported = saved = time.perf_counter()
        try:
            for step in range(int(done), training.steps):
                training.take(step)
                now = time.perf_counter()
                if now - reported < PROGRESS_SECONDS and step + 1 < training.steps:
                    continue
                reported = now
                losses = training.curves[: step + 1, 0].cpu()
                _check(losses)
                if path and now - saved >= CHECKPOINT_SECONDS:
                    done.fill_(step + 1)
                    seconds.fill_(earlier_seconds + now - started)
                    checkpoint.save(path, state)
                    saved = now
                job.progress(step + 1, training.steps, f"loss {losses[-20:].mean():.3f}")
            if not all(parameter.isfinite().all() for parameter in training.parameters):
                raise DivergedError("the weights overflowed in the last step")
        except DivergedError:
            if path:
                path.unlink(missing_ok=True)
            raise
    return Trained(training.network.cpu().eval(), training.curves.cpu().numpy(), earlier_seconds)


def _check(losses: Tensor) -> None:
    """A loss that has grown a hundredfold leaves a dead network, even where it never reaches infinity."""
    first = float(losses[0])
    wild = (losses.isnan() | (losses > 100 * max(first, math.log(2)))).nonzero()
    if len(wild):
        step = int(wild[0])
        raise DivergedError(
            f"the loss went from {first:.3g} to {float(losses[step]):.3g} by step {step + 1:,}"
        )
