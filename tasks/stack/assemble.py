"""Writes the dataset that every model reads."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..dataset import SPLITS, Schema, save_schema
from ..job import Job
from ..ordering import natural
from ..wording import counted, dimensions
from .splits import LEFT_OUT, UNLABELLED, divide
from .tensors import channel_statistics, write_images, write_parquet

_COLUMNS = ["origin", "split", "label", "colour", "eight_bit", "hash"]


def run(job: Job) -> None:
    reading = json.loads((job.inputs["read"] / "reading.json").read_bytes())
    verdict = json.loads((job.inputs["validate"] / "accepted.json").read_bytes())
    accepted = np.load(job.inputs["validate"] / "accepted.npy")
    facts = pq.ParquetFile(job.inputs["read"] / "facts.parquet").read(_COLUMNS)
    kept = facts.filter(accepted)

    classes = tuple(sorted(kept["label"].drop_null().unique().to_pylist(), key=natural))
    labels = _places(facts["label"], classes)
    hashes = np.frombuffer(bytes.fromhex("".join(facts["hash"].to_pylist())), ">u8").astype(np.uint64)
    given = np.where(accepted, _places(facts["split"], SPLITS), LEFT_OUT)
    division = divide(given, labels, hashes, classes, job.settings["stack.tuning"])

    is_colour = reading["colour"] == "rgb" or bool(kept["colour"].to_numpy().any())
    shape = (*reading["size"], 3 if is_colour else 1)
    dtype = np.dtype(np.uint8 if kept["eight_bit"].to_numpy().all() else np.float32)
    write_images(job, division.splits, shape, dtype)
    pixel_range = tuple(verdict["pixel_range"])
    statistics = channel_statistics(job.out / "train.images.npy", pixel_range, job.progress)
    schema = Schema(shape, classes, pixel_range, *statistics)
    save_schema(job.out, schema)

    rows = {name: np.flatnonzero(division.splits == split) for split, name in enumerate(SPLITS)}
    for name, own in rows.items():
        np.save(job.out / f"{name}.labels.npy", labels[own])
        write_parquet(job.out, name, labels[own], schema, dtype, job.progress)
    _write_origins(job.out / "origins.parquet", facts, rows)
    notes = division.notes + _write_submission(job, division.splits)
    overall = f"The images are {dimensions(shape[:2])} and {'in colour' if is_colour else 'grey'}"
    summary = {
        "shape": shape,
        "classes": classes,
        "pixel_range": pixel_range,
        "scored": division.scored,
        "counts": {name: len(own) for name, own in rows.items()},
        "class_counts": {
            name: np.bincount(labels[rows[name]], minlength=len(classes)).tolist()
            for name in SPLITS[:UNLABELLED]
        },
        "understood": [
            *reading["understood"],
            f"{overall}, in {counted(len(classes), 'class', 'classes')}, and {division.scored} is scored.",
            *verdict["understood"],
        ],
        "notes": notes,
    }
    _write_json(job.out / "summary.json", summary)


def _places(column: pa.ChunkedArray, names: tuple[str, ...]) -> np.ndarray:
    """Each value's place among the names, or -1."""
    coded = column.combine_chunks().dictionary_encode(null_encoding="encode")
    place = {name: index for index, name in enumerate(names)}
    return np.array([place.get(name, -1) for name in coded.dictionary.to_pylist()], np.int64)[
        coded.indices.to_numpy()
    ]


def _write_origins(path: Path, facts: pa.Table, rows: dict[str, np.ndarray]) -> None:
    tables = [
        pa.table(
            {"split": pa.repeat(name, len(own)), "index": np.arange(len(own))}
            | {column: facts[column].take(own) for column in ("origin", "hash")}
        )
        for name, own in rows.items()
    ]
    pq.write_table(pa.concat_tables(tables), path)


def _write_submission(job: Job, splits: np.ndarray) -> list[str]:
    """Turns rows of the facts into rows of `unlabelled`. Gives a note if some were set aside."""
    path, unlabelled = job.inputs["read"] / "submission.json", splits == UNLABELLED
    if not path.exists() or not unlabelled.any():
        return []
    layout, places = json.loads(path.read_bytes()), np.cumsum(unlabelled) - 1
    pairs = [
        (id_, int(places[row]))
        for id_, row in zip(layout["ids"], layout["rows"], strict=True)
        if unlabelled[row]
    ]
    submission = {
        "header": layout["header"],
        "ids": [id_ for id_, _ in pairs],
        "rows": [row for _, row in pairs],
    }
    _write_json(job.out / "submission.json", submission)
    lost = len(layout["ids"]) - len(pairs)
    return (
        [f"submission.csv lacks {counted(lost, 'row')}, for the test images that were set aside."]
        if lost
        else []
    )


def _write_json(path: Path, content: Any) -> None:
    path.write_bytes(json.dumps(content, indent=2).encode())
