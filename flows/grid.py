"""A sweep's trials, and their ranking."""

from collections.abc import Mapping, Sequence
from itertools import product
from statistics import fmean, stdev
from typing import Any

from ..tasks.errors import UsageError, nearest
from ..tasks.stage import Model
from ..tasks.store.keys import as_typed
from .dag import MODELS

DEFAULT_MODEL = "cnn"


def swept_model(grid: Mapping[str, Sequence[Any]], named: str | None) -> Model:
    """The one model that the grid's settings belong to."""
    models = {model.name: model for model in MODELS if model.section}
    if named and named not in models:
        raise UsageError(f"There is no model {named} with settings to sweep. {nearest(named, models)}")
    owners = {name: name.partition(".")[0] for name in grid if name != "preset"}
    for name, owner in owners.items():
        if owner not in models:
            hint = "Use --seeds." if name == "seed" else f"Sweep preset, or settings of {', '.join(models)}."
            raise UsageError(f"{name} cannot be swept: the trials share one data set. {hint}")
    chosen = sorted({*owners.values(), *filter(None, [named])}) or [DEFAULT_MODEL]
    if len(chosen) > 1:
        raise UsageError(f"A sweep ranks one model, and this one names {' and '.join(chosen)}.")
    return models[chosen[0]]


def combinations(grid: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    distinct = (dict.fromkeys(values) for values in grid.values())
    return [dict(zip(grid, values, strict=True)) for values in product(*distinct)]


def spell(values: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={as_typed(value)}" for name, value in values.items())


def rank(scores: Sequence[tuple[dict[str, Any], list[float | None]]]) -> list[dict[str, Any]]:
    """Best first. Values that failed with any seed have no mean and come last; a tie goes to the earlier."""
    ranking: list[dict[str, Any]] = []
    for values, accuracies in scores:
        known = [each for each in accuracies if each is not None]
        whole = len(known) == len(accuracies)
        mean, spread = fmean(known) if whole else None, stdev(known) if whole and len(known) > 1 else None
        ranking.append({"settings": values, "accuracies": accuracies, "mean": mean, "spread": spread})
    return sorted(ranking, key=lambda row: 1 if row["mean"] is None else -row["mean"])
