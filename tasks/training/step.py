"""One step of training, the same for every network and device."""

import operator
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from . import difficulty, optimizers
from .augment import Warp
from .batches import Batches
from .curves import Curves
from .hardware import Hardware
from .recipe import Recipe
from .replay import replayer

# The last steps see the images as they are, which is how they will be scored.
_WARPED_SHARE = 0.9


class Trainer:
    """A network and all else that a step changes."""

    def __init__(
        self, network: nn.Module, batches: Batches, warp: Warp | None, recipe: Recipe, hardware: Hardware
    ) -> None:
        device = hardware.device
        self.network, self.batches, self.curves = network.to(device), batches, Curves(device)
        self._warp, self._recipe, self._hardware = warp, recipe, hardware
        self._parameters = list(network.parameters())
        self._optimizer = optimizers.make(recipe.optimizer, network, hardware.bfloat16)
        # What goes into a step and comes out of it stays at one address, as a CUDA graph needs.
        self._rows = torch.zeros(batches.size, dtype=torch.int64, device=device)
        self._lr, self._sums = torch.zeros((), device=device), torch.zeros(3, device=device)
        graphs = device.type == "cuda"
        self._runners = {each: replayer() if graphs else operator.call for each in (warp, None)}

    def state(self) -> dict[str, Tensor]:
        moments = {f"optimizer.{index}": tensor for index, tensor in enumerate(self._optimizer.state)}
        return {**self.network.state_dict(), **moments, **self.batches.state, **self.curves.state}

    def take(self, rows: Tensor, step: int, done: float) -> None:
        """Nothing here reads a value back from the device, so a GPU never waits for the host."""
        self._rows.copy_(rows)
        self._lr.fill_(self._recipe.lr * self._optimizer.rate(step, done))
        warp = self._warp if done < _WARPED_SHARE else None
        self._runners[warp](partial(self._learn, warp))
        self.curves.add(self._sums, done)

    def _learn(self, warp: Warp | None) -> None:
        recipe, hardware = self._recipe, self._hardware
        images, labels, stands_for = self.batches.fetch(self._rows)
        if warp:
            images = warp(images)
        with torch.autocast(hardware.device.type, torch.bfloat16, hardware.bfloat16, cache_enabled=False):
            logits = self.network(images)
        losses = cross_entropy(logits, labels, reduction="none", label_smoothing=recipe.smoothing)
        self._optimizer.update(torch.autograd.grad(losses.mean(), self._parameters), self._lr)

        margins = difficulty.margins(logits.detach(), labels)
        sure = difficulty.sure_margin(recipe.smoothing, logits.shape[1])
        self.batches.postpone(
            self._rows, difficulty.waits(margins.nan_to_num(), sure) if recipe.skip_easy else None
        )
        # Weighted, so that the curves describe the whole training set and not just its hard images.
        outcomes = torch.stack([losses.detach(), (margins > 0).float(), torch.ones_like(margins)])
        torch.sum(outcomes * stands_for, 1, out=self._sums)
