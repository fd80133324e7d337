"""Labels that are probably wrong: those to which the models, pooled, give the least probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..job import Progress
from ..spreadsheet import write_table
from .branches import Result
from .data import Data

_MOST_LISTED = 1000
_LISTED_BELOW = 0.9
_SUREST = 1e-6


@dataclass(frozen=True)
class Suspect:
    index: int
    origin: str
    label: str
    suggestion: str

    probability: float
    """That of the label as it stands."""


@dataclass(frozen=True)
class Suspects:
    split: str
    ranked: list[Suspect]

    unlikely: int
    """How many labels are less likely than not, whether or not they are listed."""

    improbable: int
    """How many are under a tenth. Most of the merely unlikely ones are the models' own mistakes."""


def find_suspects(data: Data, results: Sequence[Result], progress: Progress) -> list[Suspects]:
    """The scored split first. Each has its own ranking, since models are kinder to labels they trained on."""
    others = [split for split in ("valid", "train") if split != data.scored and data.summary["counts"][split]]
    found = []
    for done, split in enumerate((data.scored, *others)):
        progress(done, len(others) + 1, f"labels in {split}")
        found.append(_rank(data, results, split))
    return found


def write_suspects(path: Path, splits: Sequence[Suspects]) -> None:
    header = ("rank", "split", "index", "origin", "label", "suggested_label", "label_probability")
    rows = (
        (rank, found.split, one.index, one.origin, one.label, one.suggestion, f"{one.probability:.4g}")
        for found in splits
        for rank, one in enumerate(found.ranked, 1)
    )
    write_table(path, [header, *rows])


def pool(probabilities: np.ndarray, say: np.ndarray) -> np.ndarray:
    """The weighted mean of the models' log odds. In a plain mean, a vague model would drown a sure one."""
    held = probabilities.clip(_SUREST, 1 - _SUREST)
    return 1 / (1 + np.exp(-np.average(np.log(held / (1 - held)), axis=0, weights=say)))


def _rank(data: Data, results: Sequence[Result], split: str) -> Suspects:
    part, labels = "scored" if split == data.scored else split, data.splits[split].labels
    columns = [result.columns(part, "predicted", "confidence", "label_probability") for result in results]
    predicted, confidence, of_label = map(np.stack, zip(*columns, strict=True))
    # A model that errs half as often has twice the say.
    say = np.array([1 / (result.errors + 1) for result in results])
    probability = pool(of_label, say)
    dissent = say[:, None] * confidence * (predicted != labels)
    # No model can name a class that has no training image, however right the label is.
    learnt = np.array(data.summary["class_counts"]["train"])[labels] > 0
    doubted = np.flatnonzero(dissent.any(axis=0) & learnt & (probability < _LISTED_BELOW))
    listed = doubted[np.argsort(probability[doubted], kind="stable")[:_MOST_LISTED]]
    names = data.schema.classes
    ranked = [
        Suspect(
            int(index),
            origin,
            names[labels[index]],
            names[np.bincount(predicted[:, index], dissent[:, index]).argmax()],
            float(probability[index]),
        )
        for index, origin in zip(listed, data.origins(split, listed), strict=True)
    ]
    unlikely, improbable = (int((probability[doubted] < limit).sum()) for limit in (0.5, 0.1))
    return Suspects(split, ranked, unlikely, improbable)
