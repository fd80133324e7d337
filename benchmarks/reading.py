"""Reading pictures and CSV against the usual ways, and the memory that ten times MNIST takes.

The read stage also takes each image's facts and hash and writes its results, which the peers do not.
"""

import json
import resource
import shutil
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from digitflow.flows.dag import STAGES
from digitflow.flows.settings import Settings
from digitflow.tasks.download.catalogue import EMBEDDED
from digitflow.tasks.job import Job
from digitflow.tasks.spool import read_blocks
from digitflow.tasks.store.code import load

REPEATS = 5
KAGGLE_ROWS = 42_000


def run() -> Iterator[dict[str, Any]]:
    images, labels = _mnist()
    for measure in (_pictures, _table, _memory):
        with tempfile.TemporaryDirectory() as scratch:
            yield from measure(Path(scratch), images, labels)


def _pictures(scratch: Path, images: np.ndarray, labels: np.ndarray) -> Iterator[dict[str, Any]]:
    source = {}
    for row in np.argsort(labels, kind="stable"):
        name = f"{labels[row]}/{row}.png"
        source[name] = scratch / name
        source[name].parent.mkdir(exist_ok=True)
        Image.fromarray(images[row]).save(source[name])

    def pillow_loop() -> np.ndarray:
        return np.stack([np.asarray(Image.open(path)) for path in source.values()])

    yield _race(f"{len(source):,} PNGs", scratch, source, "a Pillow loop", pillow_loop)


def _table(scratch: Path, images: np.ndarray, labels: np.ndarray) -> Iterator[dict[str, Any]]:
    path = scratch / "train.csv"
    frame = pd.DataFrame(
        images[:KAGGLE_ROWS].reshape(KAGGLE_ROWS, -1), pd.Index(labels[:KAGGLE_ROWS], name="label")
    )
    frame.add_prefix("pixel").to_csv(path)

    def read_csv() -> pd.DataFrame:
        return pd.read_csv(path, index_col="label")

    yield _race(f"a CSV of {KAGGLE_ROWS:,} rows", scratch, {path.name: path}, "pandas.read_csv", read_csv)


def _race(
    what: str, scratch: Path, source: Mapping[str, Path], peer_name: str, peer: Callable[[], Any]
) -> dict[str, Any]:
    """The two take turns, and must give the same pixels."""
    _stage("untar", scratch, source)
    ours, theirs, expected = [], [], None
    for _ in range(REPEATS):
        ours.append(_stage("read", scratch, source))
        start = time.perf_counter()
        expected = peer()
        theirs.append(time.perf_counter() - start)
    found = np.concatenate([block for _, block in read_blocks(scratch / "read")])
    np.testing.assert_array_equal(found.ravel(), np.ravel(expected))
    return {
        "what": what,
        "seconds": median(ours),
        "spread": max(ours) - min(ours),
        "peer": peer_name,
        "peer_seconds": median(theirs),
        "peer_spread": max(theirs) - min(theirs),
        "times_faster": median(theirs) / median(ours),
    }


def _memory(scratch: Path, images: np.ndarray, labels: np.ndarray) -> Iterator[dict[str, Any]]:
    for copies in (1, 10):
        folder = scratch / str(copies)
        folder.mkdir()
        source = {name: folder / name for name in ("images.npy", "labels.npy")}
        # Shifted, so that the copies are not duplicates.
        shifted = (np.roll(images, divmod(copy, 4), (1, 2)) for copy in range(copies))
        np.save(source["images.npy"], np.concatenate(list(shifted)))
        np.save(source["labels.npy"], np.tile(labels, copies))
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            yield {"what": f"{copies * len(images):,} images"} | process.submit(
                _prepare, folder, source
            ).result()


def _prepare(folder: Path, source: Mapping[str, Path]) -> dict[str, float]:
    seconds = {
        f"{name}_seconds": _stage(name, folder, source) for name in ("untar", "read", "validate", "stack")
    }
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return seconds | {"peak_gigabytes": peak / 1e9}


def _stage(name: str, folder: Path, source: Mapping[str, Path]) -> float:
    """Runs a stage's computation with the default settings, and gives its seconds, less imports."""
    stage, out = STAGES[name], folder / name
    compute = load(stage.computation)[0]
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    job = Job(out, Settings().resolved(), {role: folder / role for role in stage.inputs}, source)
    start = time.perf_counter()
    compute(job)
    return time.perf_counter() - start


def _mnist() -> tuple[np.ndarray, np.ndarray]:
    """All 70,000."""
    with tarfile.open(EMBEDDED) as archive:
        files = {each.name: archive.extractfile(each).read() for each in archive if each.isfile()}
    images, labels = (
        np.frombuffer(
            b"".join(files[f"mnist/{split}-{kind}-ubyte"][header:] for split in ("train", "t10k")), np.uint8
        )
        for kind, header in (("images-idx3", 16), ("labels-idx1", 8))
    )
    return images.reshape(-1, 28, 28), labels


if __name__ == "__main__":
    for row in run():
        print(json.dumps(row), flush=True)
