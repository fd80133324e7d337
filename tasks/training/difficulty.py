"""How easy each image is. An image that the network is sure of teaches it little, so it can wait."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from ..blocks import blocks
from ..calibration import fit_temperature
from ..dataset import Split
from ..job import Progress

LONGEST_WAIT = 25.0

_PROBE_SIDE = 16
_PROBE_IMAGES = 4000
_PROBE_CHECKS = 1000
_PROBE_RIDGE = 100
_PROBE_SURE = 5.0


def margins(logits: Tensor, labels: Tensor) -> Tensor:
    """How far each label's logit is ahead of its best rival's."""
    column = labels.unsqueeze(1)
    return logits.gather(1, column).squeeze(1) - logits.scatter(1, column, -math.inf).amax(1)


def sure_margin(smoothing: float, classes: int) -> float:
    """The margin at which an image has nothing left to teach: that of its smoothed target, or 1,000 to 1."""
    return math.log1p(min(1000, classes * (1 - smoothing) / smoothing) if smoothing else 1000)


def waits(margins: Tensor, sure: float) -> Tensor:
    """The epochs to each image's next turn: 1 up to half the `sure` margin, and the longest wait from it."""
    return ((margins * (2 / sure) - 1).clamp_(0, 1) * math.log(LONGEST_WAIT)).exp_()


def first_waits(split: Split, rows: np.ndarray, seed: int, progress: Progress) -> Tensor:
    """A guess for every image from ridge regression on thumbnails, which costs about four training steps.

    It is calibrated on images that it has not seen, so where it cannot tell the classes apart, none waits.
    """
    if len(rows) < _PROBE_IMAGES + _PROBE_CHECKS:
        return torch.ones(len(split.labels))
    down, across = (math.ceil(side / _PROBE_SIDE) for side in split.images.shape[1:3])
    thumbnails, labels = np.asarray(split.images)[:, ::down, ::across], torch.tensor(split.labels)

    def pixels(some: np.ndarray | slice) -> Tensor:
        return torch.from_numpy(thumbnails[some].astype(np.float32)).flatten(1)

    sample = np.random.default_rng(seed).choice(rows, _PROBE_IMAGES + _PROBE_CHECKS, replace=False)
    fitted, checks = np.split(sample, [_PROBE_IMAGES])
    slopes, offsets = _ridge(pixels(fitted), one_hot(labels[fitted], int(labels.max()) + 1).float())
    temperature = fit_temperature(offsets.addmm(pixels(checks), slopes).numpy(), split.labels[checks])
    found = [
        margins(offsets.addmm(pixels(block), slopes), labels[block])
        for block in blocks(split.images, progress)
    ]
    return waits(torch.cat(found) / temperature, _PROBE_SURE)


def _ridge(inputs: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    centre = inputs.mean(0)
    inputs = inputs - centre
    gram = (inputs.T @ inputs).double()
    gram.diagonal().add_(_PROBE_RIDGE * float(gram.diagonal().mean()) / len(inputs) or 1)
    slopes = torch.linalg.solve(gram, (inputs.T @ targets).double()).float()
    return slopes, targets.mean(0) - centre @ slopes
