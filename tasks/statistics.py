"""How sure an accuracy is, and whether two models differ by more than chance."""

import math
from dataclasses import dataclass

import numpy as np

SIGNIFICANCE = 0.05
_Z = 1.959963984540054  # The normal distribution's 97.5th percentile.


def wilson_interval(right: int, count: int) -> tuple[float, float]:
    """The 95% interval of an accuracy. Unlike the normal one, it holds for few images and near 100%."""
    if count == 0:
        return 0.0, 1.0
    centre = (right + _Z**2 / 2) / (count + _Z**2)
    reach = _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4) / (count + _Z**2)
    return (centre - reach if right else 0.0), (centre + reach if right < count else 1.0)


@dataclass(frozen=True)
class Paired:
    only_a: int
    """The images that the first model got right and the second wrong. `only_b` is the reverse."""

    only_b: int
    p_value: float

    @property
    def significant(self) -> bool:
        return self.p_value < SIGNIFICANCE


def paired_test(right_a: np.ndarray, right_b: np.ndarray) -> Paired:
    """McNemar's exact two-sided test, given whether each of two models was right on the same images."""
    a, b = np.asarray(right_a, bool), np.asarray(right_b, bool)
    if a.shape != b.shape:
        raise ValueError(f"a paired test needs the same images, but got {a.size} and {b.size}")
    only_a, only_b = int((a & ~b).sum()), int((b & ~a).sum())
    return Paired(only_a, only_b, min(1.0, 2 * _coin_tail(min(only_a, only_b), only_a + only_b)))


def _coin_tail(heads: int, tosses: int) -> float:
    """The chance of that many heads or fewer. Summed in logarithms, since scipy.stats is slow to import."""
    counts = np.arange(1, heads + 1)
    log_ways = np.cumsum(np.log((tosses - counts + 1) / counts))
    return float(np.exp(np.logaddexp.reduce(log_ways, initial=0.0) - tosses * math.log(2)))
