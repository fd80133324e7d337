"""Two runs side by side: where their settings differ, and whether their scores differ by more than chance."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..tasks.statistics import Paired, paired_test
from .results import Results
from .runs import Run


@dataclass(frozen=True)
class Contest:
    """One model of two runs, on the images that both held out under the same label."""

    shared: int
    relabelled: int
    """Images that both held out, but that are left out because the runs disagree about their labels."""

    accuracies: tuple[float, float] | None
    """None when no image is shared."""

    paired: Paired


def differing_settings(compared: Sequence[Run]) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for run in compared for name in run.settings)
    values = {name: [run.settings.get(name) for run in compared] for name in names}
    return {name: each for name, each in values.items() if any(value != each[0] for value in each)}


def contest(first: Results, second: Results, model: str) -> Contest:
    a, b = _answers(first, model), _answers(second, model)
    shared = a.keys() & b.keys()
    right_a, right_b = (np.array([answers[key] for key in shared], bool) for answers in (a, b))
    unmatched_a, unmatched_b = (Counter(key[0] for key in answers.keys() - shared) for answers in (a, b))
    return Contest(
        shared=len(shared),
        relabelled=(unmatched_a & unmatched_b).total(),
        accuracies=(float(right_a.mean()), float(right_b.mean())) if shared else None,
        paired=paired_test(right_a, right_b),
    )


def _answers(results: Results, model: str) -> dict[tuple[str, str, int], bool]:
    """Whether each scored image was got right, by its hash, its label's name and which copy it is."""
    table, classes = results.predictions(model), results.classes
    copies = Counter[tuple[str, str]]()
    answers = {}
    columns = (table[name].to_pylist() for name in ("hash", "label", "predicted"))
    for digest, label, predicted in zip(*columns, strict=True):
        image = digest, classes[label]
        copies[image] += 1
        answers[*image, copies[image]] = predicted == label
    return answers
