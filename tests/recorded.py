"""Runs that hold only their predictions, for testing comparisons without training anything."""

import json

import pyarrow as pa
import pyarrow.parquet as pq

from digitflow.flows import runs
from digitflow.flows.runs import Run
from digitflow.tasks.statistics import wilson_interval
from digitflow.tasks.store.digests import digest_file
from digitflow.tasks.store.files import list_files, write_whole


def record(store, name, answers, classes=("3", "7"), settings=None, state="completed"):
    """Each of the cnn's answers is an image's hash, its label and the prediction."""
    hashes, labels, predicted = zip(*answers, strict=True)
    right = sum(label == answer for label, answer in zip(labels, predicted, strict=True))
    scores = {
        "accuracy": right / len(answers),
        "interval": wilson_interval(right, len(answers)),
        "count": len(answers),
        "fit_seconds": 1.0,
    }
    folder = store.root / "digits" / "results" / name
    write_whole(folder / "dataset/dataset.json", json.dumps({"classes": classes}).encode())
    write_whole(folder / "metrics/cnn/metrics.json", json.dumps({"cnn": scores}).encode())
    indices = {"label": map(classes.index, labels), "predicted": map(classes.index, predicted)}
    table = pa.table({"hash": hashes} | {column: list(each) for column, each in indices.items()})
    pq.write_table(table, folder / "metrics/cnn/cnn.scored.parquet")
    run = Run(name, "digits", "2027-01-01T00:00:00+00:00", settings or {}, {}, [], [], {}, state=state)
    run.models, run.results = {"cnn": scores}, name
    run.files = {file: digest_file(folder / file) for file in list_files(folder)}
    runs.save(store, run)
    return run


def answers(images, wrong=()):
    """Threes, of which the `wrong` ones were taken for sevens."""
    return [(f"image{image}", "3", "7" if image in wrong else "3") for image in images]
