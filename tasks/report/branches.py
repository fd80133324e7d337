"""What each model's branch of the DAG left for the report, which may be nothing."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from ..job import Folder, Job
from .embed import png_uri


@dataclass(frozen=True)
class Result:
    """One scorer's evaluation."""

    name: str
    title: str
    folder: Folder
    metrics: Mapping[str, Any]

    fit: str
    """The stage that fitted it, which it may share with another scorer."""

    fit_seconds: float | None

    @property
    def accuracy(self) -> float:
        return self.metrics["accuracy"]

    @property
    def errors(self) -> int:
        return round((1 - self.accuracy) * self.metrics["count"])

    def columns(self, part: str, *names: str) -> list[np.ndarray]:
        """Columns of its predictions on `scored`, `train`, `valid` or `unlabelled`, in the split's order."""
        table = pq.read_table(self.folder / f"{self.name}.{part}.parquet", columns=list(names))
        return [column.to_numpy() for column in table.columns]

    def right(self) -> np.ndarray:
        labels, predicted = self.columns("scored", "label", "predicted")
        return labels == predicted


@dataclass(frozen=True)
class Branch:
    name: str
    title: str
    results: list[Result]
    figures: list[dict[str, Any]]
    facts: Mapping[str, Any]

    failed: list[str]
    """Those of its stages that failed."""


def load_branches(job: Job) -> list[Branch]:
    return [_branch(job, model["name"], model["title"], model["fit"]) for model in job.context["models"]]


def _branch(job: Job, name: str, title: str, fit: str) -> Branch:
    evaluate, render = f"evaluate_{name}", f"render_{name}"
    facts = job.context["facts"].get(fit, {})
    results = []
    if folder := job.inputs.get(evaluate):
        for scorer, metrics in json.loads((folder / "metrics.json").read_bytes()).items():
            variant = scorer.removeprefix(name).lstrip("_").upper()
            shown = f"{title} ({variant})" if variant else title
            results.append(Result(scorer, shown, folder, metrics, fit, facts.get("fit_seconds")))
    figures = _figures(job.inputs[render]) if render in job.inputs else []
    failed = [stage for stage in (fit, evaluate, render) if stage in job.context["failures"]]
    return Branch(name, title, results, figures, facts, failed)


def _figures(folder: Folder) -> list[dict[str, Any]]:
    entries = json.loads((folder / "figures.json").read_bytes())
    return [entry | {"uri": png_uri((folder / entry["file"]).read_bytes())} for entry in entries]
