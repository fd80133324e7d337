"""The loss and accuracy as training goes, kept on the device, and the check that it has not diverged."""

import math

import torch
from torch import Tensor

_POINTS = 200


class DivergedError(ArithmeticError):
    """The loss ran away. Going on from a checkpoint would only repeat that."""


class Curves:
    """Each point sums the steps of one stretch of the work: their losses, right answers and images."""

    def __init__(self, device: torch.device) -> None:
        self._sums = torch.zeros(1 + _POINTS, 3, device=device)
        self.state = {"curves": self._sums}

    def add(self, sums: Tensor, done: float) -> None:
        """The first step has a point to itself, as the untrained network's."""
        self._sums[math.ceil(done * _POINTS)].add_(sums)

    def latest_loss(self) -> float:
        """Raises for a loss that has grown a hundredfold, which leaves a dead network even if finite."""
        _, losses, _ = self._points()
        self._refuse_above(100, float(losses.max()))
        return float(losses[-5:].mean())

    def check_end(self) -> None:
        self._refuse_above(3, self.latest_loss())

    def history(self, epochs: float) -> dict[str, list[float]]:
        shares, losses, accuracies = self._points()
        columns = {"epoch": shares * epochs, "loss": losses, "accuracy": accuracies}
        return {name: column.round(decimals=6).tolist() for name, column in columns.items()}

    def _points(self) -> tuple[Tensor, Tensor, Tensor]:
        sums = self._sums.cpu().double()
        filled = sums[:, 2].nonzero().squeeze(1)
        losses, right, images = sums[filled].T
        return filled.double() / _POINTS, losses / images, right / images

    def _refuse_above(self, factor: float, loss: float) -> None:
        first = float(self._points()[1][0])
        if not loss <= factor * max(first, math.log(2)):
            raise DivergedError(f"the loss went from {first:.3g} to {loss:.3g}")
