"""The update rules, each with its schedule.

`torch.optim`'s classes are not used: their first use imports the compiler, which takes longer than the quick
preset trains. All state is made up front, so a checkpoint only has to fill it, and the rate is a tensor, so
a CUDA graph sees it change.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

_WARM_UP_STEPS = 4
_MUON_MOMENTUM = 0.7
_MUON_ADAM_SHARE = 0.1
_SGD_MOMENTUM = 0.9
_SGD_LONGEST_GRADIENT = 10


@dataclass(frozen=True)
class Optimizer:
    update: Callable[[Sequence[Tensor], Tensor], None]
    """Takes the gradients, in the order of the network's parameters, and the learning rate."""

    state: list[Tensor]
    decays: bool = True

    def rate(self, step: int, done: float) -> float:
        """The share of the peak rate once a share of the work is `done`: a warm-up, then a line to zero."""
        return min((step + 1) / _WARM_UP_STEPS, 1 - done) if self.decays else 1


def make(name: str, network: nn.Module, bfloat16: bool) -> Optimizer:
    weights = [parameter.detach() for parameter in network.parameters()]
    if name == "muon":
        return _muon(weights, torch.bfloat16 if bfloat16 else torch.float32)
    return {"sgd": _sgd, "adam": _adam}[name](weights)


def orthogonalise(matrix: Tensor) -> Tensor:
    """Brings the singular values near 1, by three steps of Keller Jordan's Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(3):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=3.4445)
    return matrix


def _muon(weights: list[Tensor], dtype: torch.dtype) -> Optimizer:
    """Orthogonalised momentum for the hidden layers' weights, and Adam for the biases and the last layer."""
    hidden = [index for index, weight in enumerate(weights) if weight.ndim > 1][:-1]
    others = [index for index in range(len(weights)) if index not in hidden]
    rest = _adam([weights[index] for index in others], betas=(0.8, 0.95))
    momenta = [torch.zeros_like(weights[index]) for index in hidden]

    def update(gradients: Sequence[Tensor], lr: Tensor) -> None:
        rest.update([gradients[index] for index in others], lr * _MUON_ADAM_SHARE)
        for index, momentum in zip(hidden, momenta, strict=True):
            weight, gradient = weights[index], gradients[index]
            torch.add(gradient, momentum, alpha=_MUON_MOMENTUM, out=momentum)
            ahead = torch.add(gradient, momentum, alpha=_MUON_MOMENTUM).movedim(1, -1)
            direction = orthogonalise(ahead.flatten(1).to(dtype)).reshape(ahead.shape).movedim(-1, 1)
            # Holding the norm fixed stands in for weight decay, and makes `lr` a relative step.
            weight.mul_(len(weight) ** 0.5 / weight.norm()).addcmul_(direction.float(), lr, value=-1)

    return Optimizer(update, [*momenta, *rest.state])


def _adam(weights: list[Tensor], betas: tuple[float, float] = (0.9, 0.999)) -> Optimizer:
    """At a constant rate, as tutorials use it."""
    means, squares = ([torch.zeros_like(weight) for weight in weights] for _ in range(2))
    counts = [weight.new_zeros(()) for weight in weights]

    def update(gradients: Sequence[Tensor], lr: Tensor) -> None:
        # The fused kernel pairs values by their place in memory, so the layouts have to match.
        laid_out = [
            gradient if gradient.stride() == weight.stride() else torch.empty_like(weight).copy_(gradient)
            for weight, gradient in zip(weights, gradients, strict=True)
        ]
        adam(weights, laid_out, means, squares, [], counts, fused=True, amsgrad=False, maximize=False,
             beta1=betas[0], beta2=betas[1], lr=lr, weight_decay=0, eps=1e-8)  # fmt: skip

    return Optimizer(update, [*means, *squares, *counts], decays=False)


def _sgd(weights: list[Tensor]) -> Optimizer:
    """With momentum and no weight decay. Gradients are clipped, so that one rate suits every image size."""
    momenta = [torch.zeros_like(weight) for weight in weights]

    def update(gradients: Sequence[Tensor], lr: Tensor) -> None:
        length = torch.stack([gradient.norm() for gradient in gradients]).norm()
        clip = (_SGD_LONGEST_GRADIENT / length).clamp_(max=1)
        for weight, gradient, momentum in zip(weights, gradients, momenta, strict=True):
            momentum.mul_(_SGD_MOMENTUM).addcmul_(gradient, clip)
            weight.addcmul_(momentum, lr, value=-1)

    return Optimizer(update, momenta)
