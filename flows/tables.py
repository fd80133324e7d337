"""Results as rows of text, for the terminal and the Prefect UI alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from .grid import spell


def model_rows(models: Mapping[str, Mapping[str, Any]]) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("Model", "Accuracy", "95% interval", "On training", "Fit time")]
    for name, model in models.items():
        low, high = model["interval"]
        scores = (f"{model['accuracy']:.2%}", f"{low:.2%} to {high:.2%}", f"{model['train_accuracy']:.2%}")
        rows.append((name, *scores, f"{model['fit_seconds']:.1f} s"))
    return rows


def trial_rows(ranking: Sequence[Mapping[str, Any]]) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("Rank", "Settings", "Validation accuracy", "Spread", "Seeds")]
    for rank, trial in enumerate(ranking, 1):
        values = spell(trial["settings"]) or "as given"
        mean = "failed" if trial["mean"] is None else f"{trial['mean']:.2%}"
        spread = "" if trial["spread"] is None else f"± {trial['spread']:.2%}"
        rows.append((str(rank), values, mean, spread, str(len(trial["accuracies"]))))
    return rows
