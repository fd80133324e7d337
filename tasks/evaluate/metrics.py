"""What a scorer's predictions add up to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..statistics import wilson_interval

_BINS = 15


@dataclass(frozen=True)
class Predictions:
    labels: np.ndarray
    predicted: np.ndarray
    confidence: np.ndarray

    @property
    def right(self) -> np.ndarray:
        return self.predicted == self.labels


def measure(scored: Predictions, train: Predictions, classes: Sequence[str]) -> dict[str, Any]:
    size = len(classes)
    confusion = np.bincount(scored.labels * size + scored.predicted, minlength=size**2).reshape(size, size)
    recall = _shares(confusion.diagonal(), confusion.sum(axis=1), classes)
    return {
        "accuracy": float(scored.right.mean()),
        "interval": wilson_interval(int(scored.right.sum()), len(scored.labels)),
        "count": len(scored.labels),
        "balanced_accuracy": float(np.mean([share for share in recall.values() if share is not None])),
        "train_accuracy": float(train.right.mean()),
        "train_interval": wilson_interval(int(train.right.sum()), len(train.labels)),
        "per_class": recall,
        "precision": _shares(confusion.diagonal(), confusion.sum(axis=0), classes),
        "calibration": _calibration(scored),
        "confusion": confusion.tolist(),
    }


def _shares(parts: np.ndarray, wholes: np.ndarray, classes: Sequence[str]) -> dict[str, float | None]:
    return {
        name: float(part / whole) if whole else None
        for name, part, whole in zip(classes, parts, wholes, strict=True)
    }


def _calibration(scored: Predictions) -> dict[str, Any]:
    """Accuracy against confidence, and the mean gap between them: the expected calibration error."""
    bins = np.minimum(scored.confidence * _BINS, _BINS - 1).astype(np.int64)
    counts, claimed, earned = (
        np.bincount(bins, weights) for weights in (None, scored.confidence, scored.right)
    )
    return {
        "ece": float(np.abs(claimed - earned).sum() / counts.sum()),
        "bins": [
            {"confidence": claim / count, "accuracy": right / count, "count": int(count)}
            for count, claim, right in zip(counts, claimed, earned, strict=True)
            if count
        ],
    }
