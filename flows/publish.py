"""A run's results: copies of its report, figures, models and metrics, under readable names."""

import shutil
from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ..tasks.store.digests import take_snapshot
from ..tasks.store.entry import Entry
from ..tasks.store.files import list_files
from ..tasks.store.folder import Store
from . import runs
from .dag import MODELS
from .pipeline import Pipeline
from .runs import Run

DATASET_FIELDS = ("shape", "classes", "pixel_range", "scored", "counts", "understood", "notes")
MODEL_FIELDS = ("accuracy", "interval", "per_class", "train_accuracy")


def summarise(entries: Mapping[str, Entry]) -> tuple[dict[str, Any] | None, dict[str, dict[str, Any]]]:
    """The data set and the evaluated models, as the run's record has them."""
    if "stack" not in entries:
        return None, {}
    summary = entries["stack"].read_json("summary.json")
    dataset = {field: summary[field] for field in DATASET_FIELDS}
    dataset["warnings"] = entries["validate"].read_json("validation.json")["warnings"]
    models: dict[str, dict[str, Any]] = {}
    for model in MODELS:
        if evaluation := entries.get(f"evaluate_{model.name}"):
            facts = entries[model.fit.name].manifest.facts
            for scorer, metrics in evaluation.read_json("metrics.json").items():
                models[scorer] = {field: metrics[field] for field in MODEL_FIELDS} | dict(facts)
    return dataset, models


def publish_results(store: Store, run: Run, pipeline: Pipeline) -> None:
    origins, files = _gather(run, pipeline)
    if not files:
        return
    earlier = next((each for each in runs.history(store, run.name) if each.results), None)
    if earlier and earlier.files == files and _is_intact(store, earlier):
        run.results, run.files = earlier.results, files
        return
    path = f"{run.name}/results/{run.id}"
    with store.building(f"results/{run.id}", lambda: None) as folder:
        for name, origin in origins.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(origin, folder / name)
        state = "failed" if pipeline.failures else "completed"
        (folder / "run.json").write_bytes(replace(run, state=state, results=run.id, files=files).encode())
        (store.root / path).parent.mkdir(parents=True, exist_ok=True)
        folder.rename(store.root / path)
    store.share(path, [*files, "run.json"])
    run.results, run.files = run.id, files


def _gather(run: Run, pipeline: Pipeline) -> tuple[dict[str, Path], dict[str, str]]:
    """Where each published file comes from, and its digest."""
    origins: dict[str, Path] = {}
    digests: dict[str, str] = {}
    for stage in pipeline.stages:
        if not (stage.publishes and (kept := run.stages[stage.name].dir)):
            continue
        entry = pipeline.entries.get(stage.name)
        snapshot = entry.snapshot if entry else take_snapshot(Path(kept), list_files(Path(kept)), None)
        for name, digest in snapshot.digests.items():
            for pattern, folder in stage.publishes.items():
                if fnmatchcase(name, pattern):
                    published = f"{folder}/{name}".lstrip("/")
                    origins[published], digests[published] = snapshot.folder / name, digest
    return origins, digests


def _is_intact(store: Store, run: Run) -> bool:
    path = f"{run.name}/results/{run.results}"
    shared = run.files.keys() <= store.sizes(path).keys()
    return shared and take_snapshot(run.folder(store), run.files, store.memo(path)).digests == run.files
