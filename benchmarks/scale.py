"""All stages on ten times MNIST, beside the same on MNIST: the time and the peak memory."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
import psutil

from . import mnist
from .files import idx_files
from .processes import DIGITFLOW, Sandbox, sandbox

# Each copy is shifted, since exact duplicates are handled apart.
SHIFTS = [*product((0, -1, 1), repeat=2), (0, 2)]


def run() -> Iterator[dict[str, object]]:
    for copies in (1, len(SHIFTS)):
        with sandbox() as box:
            count = _write_idx(box.folder / "images", SHIFTS[:copies])
            yield {"what": f"run, {count:,} images"} | _measure(box)


def _write_idx(folder: Path, shifts: Sequence[tuple[int, ...]]) -> int:
    folder.mkdir()
    total = 0
    for split in ("train", "t10k"):
        images, labels = mnist.load(split)
        shifted = np.concatenate([np.roll(images, shift, (1, 2)) for shift in shifts])
        for name, content in idx_files(split, shifted, np.tile(labels, len(shifts))).items():
            (folder / name).write_bytes(content)
        total += len(shifted)
    return total


def _measure(box: Sandbox) -> dict[str, float]:
    """Memory is the resident size of the run and its server together, mapped files included."""
    peak = 0
    with ThreadPoolExecutor(1) as thread:
        seconds = thread.submit(box.time, [DIGITFLOW, "run", "images"])
        while not seconds.done():
            with suppress(psutil.NoSuchProcess):
                peak = max(
                    peak, sum(each.memory_info().rss for each in psutil.Process().children(recursive=True))
                )
            time.sleep(0.1)
    return {"seconds": round(seconds.result(), 1), "peak_gb": round(peak / 1e9, 2)}
