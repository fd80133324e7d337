"""Where one model goes wrong on the scored split."""

from dataclasses import dataclass

import numpy as np

from ..figures.tiles import picture
from ..statistics import wilson_interval
from .branches import Result
from .data import Data
from .embed import image_uri

_MOST_MISTAKES = 12
_MOST_PAIRS = 8
_MOST_ROWS = 200
_LARGEST_TABLE = 12


@dataclass(frozen=True)
class Mistake:
    image: str
    origin: str
    label: str
    predicted: str
    confidence: float


@dataclass(frozen=True)
class ClassScore:
    name: str
    count: int
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class Bin:
    """Images of about the same confidence."""

    count: int
    confidence: float
    accuracy: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Errors:
    result: Result

    heatmap: str | None
    """The confusion matrix as a picture, when it has too many classes to print."""

    pairs: list[tuple[str, str, int]]
    """The commonest confusions: label, prediction and count."""

    classes: list[ClassScore]
    """In their own order beside a printed matrix, and otherwise the worst first."""

    bins: list[Bin]
    mistakes: list[Mistake]


def study(data: Data, result: Result) -> Errors:
    names, metrics = data.schema.classes, result.metrics
    confusion = np.array(metrics["confusion"])
    classes = [
        ClassScore(name, count, metrics["precision"][name], metrics["per_class"][name])
        for name, count in zip(names, confusion.sum(axis=1).tolist(), strict=True)
    ]
    heatmap = None
    if len(names) > _LARGEST_TABLE:
        heatmap = _heatmap(confusion)
        classes.sort(key=lambda score: (score.recall is None, score.recall))
    bins = [
        _bin(each["count"], each["confidence"], each["accuracy"]) for each in metrics["calibration"]["bins"]
    ]
    return Errors(
        result, heatmap, _pairs(confusion, names), classes[:_MOST_ROWS], bins, _mistakes(data, result)
    )


def _bin(count: int, confidence: float, accuracy: float) -> Bin:
    return Bin(count, confidence, accuracy, wilson_interval(round(accuracy * count), count))


def _pairs(confusion: np.ndarray, names: tuple[str, ...]) -> list[tuple[str, str, int]]:
    labels, predicted = np.nonzero(confusion * ~np.eye(len(names), dtype=bool))
    counts = confusion[labels, predicted]
    commonest = np.argsort(-counts, kind="stable")[:_MOST_PAIRS]
    return [(names[labels[pair]], names[predicted[pair]], int(counts[pair])) for pair in commonest]


def _heatmap(confusion: np.ndarray) -> str:
    """Blue on the diagonal and orange off it. The square root keeps a rare confusion visible."""
    strength = np.sqrt(confusion / confusion.sum(axis=1, keepdims=True).clip(1))[..., None]
    ink = np.where(np.eye(len(confusion), dtype=bool)[..., None], (0.12, 0.37, 0.66), (0.76, 0.34, 0.05))
    return image_uri(picture(1 - strength * (1 - ink)))


def _mistakes(data: Data, result: Result) -> list[Mistake]:
    labels, predicted, confidence = result.columns("scored", "label", "predicted", "confidence")
    wrong = np.flatnonzero(labels != predicted)
    worst = wrong[np.argsort(-confidence[wrong], kind="stable")[:_MOST_MISTAKES]]
    names = data.schema.classes
    return [
        Mistake(
            data.thumbnail(data.scored, i),
            origin,
            names[labels[i]],
            names[predicted[i]],
            float(confidence[i]),
        )
        for i, origin in zip(worst, data.origins(data.scored, worst), strict=True)
    ]
