"""The update rules, each with its schedule.

`torch.optim`'s classes are not used: their first use imports the compiler, which takes longer than the quick
preset trains. The functions behind them are. All state is made up front, so a checkpoint only has to fill it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.optim.adam import adam
from torch.optim.sgd import sgd

_WARM_UP_STEPS = 5
_DECAYING_SHARE = 0.6


@dataclass(frozen=True)
class Optimizer:
    update: Callable[[Sequence[Tensor], float], None]
    """Takes the gradients, in the order of the network's parameters, and the learning rate."""

    state: list[Tensor]
    decays: bool = True
    label_smoothing: float = 0.0

    def rate(self, step: int, steps: int) -> float:
        """The share of the peak rate: a short warm-up, a plateau, then a straight line to zero."""
        return min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / steps) / _DECAYING_SHARE) if self.decays else 1


def _adam(weights: list[Tensor], betas: tuple[float, float] = (0.9, 0.999)) -> Optimizer:
    means, squares = ([torch.zeros_like(weight) for weight in weights] for _ in range(2))
    counts = [weight.new_zeros(()) for weight in weights]

    def update(gradients: Sequence[Tensor], lr: float) -> None:
        # The fused kernel pairs values by their place in memory, so the layouts have to match.
        laid_out = [torch.empty_like(weight).copy_(g) for weight, g in zip(weights, gradients, strict=True)]
        adam(weights, laid_out, means, squares, [], counts, fused=True, amsgrad=False, maximize=False,
             beta1=betas[0], beta2=betas[1], lr=lr, weight_decay=0, eps=1e-8)  # fmt: skip

    return Optimizer(update, [*means, *squares, *counts], decays=False)


def _sgd(weights: list[Tensor]) -> Optimizer:
    momenta = [torch.zeros_like(weight) for weight in weights]

    def update(gradients: Sequence[Tensor], lr: float) -> None:
        sgd(weights, list(gradients), list(momenta), foreach=True, momentum=0.9, nesterov=True, dampening=0,
            lr=lr, weight_decay=1e-4, maximize=False)  # fmt: skip

    return Optimizer(update, momenta)


def orthogonalise(matrix: Tensor) -> Tensor:
    """Brings the singular values near 1, by three steps of Keller Jordan's Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(3):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix


def _muon(weights: list[Tensor], dtype: torch.dtype) -> Optimizer:
    """Orthogonalised momentum for the hidden layers' weights, and Adam for the biases and the last layer."""
    hidden = [index for index, weight in enumerate(weights) if weight.ndim > 1][:-1]
    others = [index for index in range(len(weights)) if index not in hidden]
    rest = _adam([weights[index] for index in others], betas=(0.8, 0.95))
    momenta = [torch.zeros_like(weights[index]) for index in hidden]

    def update(gradients: Sequence[Tensor], lr: float) -> None:
        rest.update([gradients[index] for index in others], lr / 10)
        for index, momentum in zip(hidden, momenta, strict=True):
            weight, gradient = weights[index], gradients[index]
            torch.add(gradient, momentum, alpha=0.7, out=momentum)
            ahead = torch.add(gradient, momentum, alpha=0.7).movedim(1, -1)
            direction = orthogonalise(ahead.flatten(1).to(dtype)).reshape(ahead.shape).movedim(-1, 1)
            # Holding the norm fixed stands in for weight decay, and makes `lr` a relative step.
            weight.mul_(len(weight) ** 0.5 / weight.norm()).sub_(direction, alpha=lr)

    return Optimizer(update, [*momenta, *rest.state], label_smoothing=0.1)


def make(name: str, network: nn.Module, bfloat16: bool) -> Optimizer:
    weights = [parameter.detach() for parameter in network.parameters()]
    if name == "muon":
        return _muon(weights, torch.bfloat16 if bfloat16 else torch.float32)
    return {"sgd": _sgd, "adam": _adam}[name](weights)
