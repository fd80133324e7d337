"""The pixels that `read` writes and `stack` reads: NumPy records, in the order of the facts."""

from collections.abc import Iterator
from typing import IO

import numpy as np

from .job import Folder

SPOOL = "pixels.bin"


def append_block(spool: IO[bytes], images: np.ndarray) -> None:
    np.save(spool, np.ascontiguousarray(images))


def read_blocks(folder: Folder) -> Iterator[tuple[slice, np.ndarray]]:
    """Each block with its rows of the facts. Blocks may differ in type and channels."""
    path, start = folder / SPOOL, 0
    with path.open("rb") as spool:
        while spool.tell() < path.stat().st_size:
            images = np.load(spool)
            yield slice(start, start + len(images)), images
            start += len(images)
