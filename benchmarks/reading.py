"""Reading pictures and CSV against the usual ways.

The read stage also takes each image's facts and hash and writes its results, which the peers do not.
"""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from digitflow.flows.dag import STAGES
from digitflow.flows.settings import Settings
from digitflow.tasks.job import Job
from digitflow.tasks.spool import read_blocks
from digitflow.tasks.store.code import load

from . import mnist
from .files import wide_table
from .versus import versus

REPEATS = 5
KAGGLE_ROWS = 42_000


def run() -> Iterator[dict[str, Any]]:
    images, labels = map(np.concatenate, zip(mnist.load("train"), mnist.load("t10k"), strict=True))
    for measure in (_pictures, _table):
        with tempfile.TemporaryDirectory() as scratch:
            yield measure(Path(scratch), images, labels)


def _pictures(scratch: Path, images: np.ndarray, labels: np.ndarray) -> dict[str, Any]:
    source = {}
    for row in np.argsort(labels, kind="stable"):
        name = f"{labels[row]}/{row}.png"
        source[name] = scratch / name
        source[name].parent.mkdir(exist_ok=True)
        Image.fromarray(images[row]).save(source[name])

    def pillow_loop() -> np.ndarray:
        return np.stack([np.asarray(Image.open(path)) for path in source.values()])

    return _race(f"{len(source):,} PNGs", scratch, source, "a Pillow loop", pillow_loop)


def _table(scratch: Path, images: np.ndarray, labels: np.ndarray) -> dict[str, Any]:
    path = scratch / "train.csv"
    wide_table(images[:KAGGLE_ROWS], labels[:KAGGLE_ROWS]).to_csv(path)

    def read_csv() -> pd.DataFrame:
        return pd.read_csv(path, index_col="label")

    return _race(f"a CSV of {KAGGLE_ROWS:,} rows", scratch, {path.name: path}, "pandas.read_csv", read_csv)


def _race(
    what: str, scratch: Path, source: Mapping[str, Path], peer_name: str, peer: Callable[[], Any]
) -> dict[str, Any]:
    """The two take turns, and must give the same pixels."""
    time_stage("untar", scratch, source)
    ours, theirs, expected = [], [], None
    for _ in range(REPEATS):
        ours.append(time_stage("read", scratch, source))
        start = time.perf_counter()
        expected = peer()
        theirs.append(time.perf_counter() - start)
    found = np.concatenate([block for _, block in read_blocks(scratch / "read")])
    np.testing.assert_array_equal(found.ravel(), np.ravel(expected))
    return {"what": what, "peer": peer_name} | versus(ours, theirs)


def time_stage(name: str, folder: Path, source: Mapping[str, Path]) -> float:
    """Runs a stage's computation with the default settings, and gives its seconds, less imports."""
    stage, out = STAGES[name], folder / name
    compute = load(stage.computation)[0]
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    job = Job(out, Settings().resolved(), {role: folder / role for role in stage.inputs}, source)
    start = time.perf_counter()
    compute(job)
    return time.perf_counter() - start
