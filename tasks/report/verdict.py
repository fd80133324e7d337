"""Which model is best, and whether each step up the ladder is more than chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..statistics import Paired, paired_test
from .branches import Result


@dataclass(frozen=True)
class Step:
    """Two models on the same images."""

    lower: Result
    upper: Result
    test: Paired

    @property
    def outcome(self) -> str:
        if not self.test.significant:
            return "unclear"
        return "gain" if self.test.only_b > self.test.only_a else "loss"

    @property
    def points(self) -> float:
        return 100 * (self.upper.accuracy - self.lower.accuracy)


@dataclass(frozen=True)
class Verdict:
    best: Result

    leads: list[Step]
    """From each other model to the best, the runner-up first."""

    steps: dict[str, Step]
    """The step up to each scorer but the first, by its name."""

    @property
    def rivals(self) -> list[Step]:
        """The leads that could be chance."""
        return [lead for lead in self.leads if lead.outcome != "gain"]

    @property
    def can_judge_labels(self) -> bool:
        """Whether the best model is surely right so often that its doubts say something about the labels."""
        return self.best.metrics["interval"][0] >= 0.9

    @property
    def commonest_share(self) -> float:
        """What it scores to give every image the class that most of them have."""
        return max(map(sum, self.best.metrics["confusion"])) / self.best.metrics["count"]


def judge(ladder: Sequence[Result]) -> Verdict:
    """Of equally accurate models, the one lower on the ladder is the better, being simpler."""
    right = {result.name: result.right() for result in ladder}

    def step(lower: Result, upper: Result) -> Step:
        return Step(lower, upper, paired_test(right[lower.name], right[upper.name]))

    best, *others = sorted(ladder, key=lambda result: result.errors)
    steps = {upper.name: step(lower, upper) for lower, upper in pairwise(ladder)}
    return Verdict(best, [step(other, best) for other in others], steps)
