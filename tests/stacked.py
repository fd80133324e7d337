"""Folders like those that `stack` writes, made straight from arrays."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from digitflow.tasks.dataset import SPLITS, Schema, save_schema
from digitflow.tasks.job import Job


def write(folder, classes=None, pixel_range=(0, 255), scored="test", **splits):
    """Each split is its images, with or without a channel axis, and its labels."""
    folder.mkdir(parents=True)
    images, labels = splits["train"]
    shape = (*images.shape[1:], 1)[:3]
    classes = classes or tuple(map(str, range(int(labels.max()) + 1)))
    save_schema(folder, Schema(shape, classes, pixel_range, (0.13,) * shape[2], (0.31,) * shape[2]))
    origins = []
    for name in SPLITS:
        some, their = splits.get(name, (images[:0], labels[:0]))
        np.save(folder / f"{name}.images.npy", some.reshape(-1, *shape))
        np.save(folder / f"{name}.labels.npy", their.astype(np.int64))
        origins += [{"split": name, "index": index, "hash": f"{name}{index}"} for index in range(len(some))]
    pq.write_table(pa.Table.from_pylist(origins), folder / "origins.parquet")
    (folder / "summary.json").write_bytes(json.dumps({"scored": scored}).encode())
    return folder


def compute(run, out, *arguments, settings=None, **inputs):
    """Runs a computation into a new folder, and gives that folder."""
    out.mkdir(parents=True)
    run(Job(out, settings or {}, inputs), *arguments)
    return out
