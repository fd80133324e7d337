"""Predicts every image with each of a model's scorers, and writes the predictions and their metrics."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from .. import conventions, probes
from ..blocks import blocks
from ..calibration import softmax
from ..dataset import Split, load_schema, load_split
from ..errors import DigitflowError
from ..job import Folder, Job, Progress
from ..model import Loader, Scorer
from .metrics import Predictions, measure


def run(job: Job, load: Loader) -> None:
    stack = job.inputs["stack"]
    schema = load_schema(stack)
    scored = json.loads((stack / "summary.json").read_bytes())["scored"]
    names = {"scored": scored, "train": "train", "unlabelled": "unlabelled"}
    if scored != "valid" and len(load_split(stack, "valid").labels):
        names["valid"] = "valid"
    splits = {role: load_split(stack, name) for role, name in names.items()}
    hashes = {role: _hashes(stack, name) for role, name in names.items()}

    scorers = load(job.inputs["model"])
    done, total = 0, len(scorers) * sum(len(split.labels) for split in splits.values())
    metrics = {}
    for name, scorer in scorers.items():
        found = {}
        for role, split in splits.items():
            path = job.out / f"{name}.{role}.parquet"
            progress = _part_of(job.progress, done, total, f"{name} on {names[role]}")
            found[role] = _predict(scorer, split, hashes[role], len(schema.classes), path, progress)
            done += len(split.labels)
        metrics[name] = measure(found["scored"], found["train"], schema.classes)
    (job.out / "metrics.json").write_bytes(json.dumps(metrics).encode())
    probes.record(job.out, scorers, schema)

    # Measured here, and not where the model is fitted, so that a change to them retrains nothing.
    held_out = [split.images for role, split in splits.items() if role != "train"]
    progress = _part_of(job.progress, total, total, "conventions")
    conventions.measure(splits["train"].images, held_out, schema, progress).save(job.out)


def _hashes(stack: Folder, split: str) -> pa.ChunkedArray:
    origins = pq.read_table(
        stack / "origins.parquet", columns=["index", "hash"], filters=[("split", "=", split)]
    )
    return origins.sort_by("index")["hash"].cast(pa.string())


def _part_of(progress: Progress, before: int, total: int, note: str) -> Progress:
    return lambda done, *_: progress(min(before + done, total), total, note)


def _predict(
    scorer: Scorer, split: Split, hashes: pa.ChunkedArray, classes: int, path: Path, progress: Progress
) -> Predictions:
    """Writes the table as it goes, since every score of every image may not fit in memory."""
    count = len(split.labels)
    found = Predictions(split.labels, np.empty(count, np.int64), np.empty(count, np.float32))
    empty = _table(found, hashes, slice(0, 0), np.empty((0, classes), np.float32))
    with pq.ParquetWriter(path, empty.schema, use_dictionary=False) as writer:
        for block in blocks(split.images, progress):
            logits = scorer(np.array(split.images[block]))
            if not np.isfinite(logits).all():
                raise DigitflowError(
                    f"the scores in {path.name} are not all numbers, from image {block.start:,} on\n"
                    "Check data.pixel_range, and train it again with --refresh."
                )
            scores = softmax(logits.astype(np.float32))
            found.predicted[block], found.confidence[block] = logits.argmax(axis=1), scores.max(axis=1)
            writer.write_table(_table(found, hashes, block, scores))
    return found


def _table(found: Predictions, hashes: pa.ChunkedArray, block: slice, scores: np.ndarray) -> pa.Table:
    labels = found.labels[block]
    return pa.table(
        {
            "index": np.arange(block.start, block.stop),
            "hash": hashes[block],
            "label": labels,
            "predicted": found.predicted[block],
            "confidence": found.confidence[block],
            "label_probability": pa.array(scores[np.arange(len(labels)), labels], mask=labels < 0),
            "scores": pa.FixedSizeListArray.from_arrays(scores.ravel(), scores.shape[1]),
        }
    )
