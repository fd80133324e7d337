"""Arrays as IDX, NPY and NPZ files store them: a header, and then the values."""

import math
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np
from numpy.lib import format as npy

from ..errors import DigitflowError
from ..wording import dimensions

IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
NO_PICKLES = "A pickle can run code, so it is never loaded. Save plain arrays with numpy.savez."

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass(frozen=True)
class Array:
    name: str
    """Its file's name, and inside an NPZ file `/` and its own."""

    shape: tuple[int, ...]
    dtype: np.dtype
    open: Opener
    offset: int
    column_major: bool = False

    def rows(self, step: int) -> Iterator[np.ndarray]:
        """Its items, `step` at a time."""
        count, each = self.shape[0], math.prod(self.shape[1:]) * self.dtype.itemsize
        with _plain_errors(self.name), self.open() as stream:
            stream.read(self.offset)
            if self.column_major:  # Each item is spread over the whole file.
                whole = np.frombuffer(stream.read(count * each), self.dtype).reshape(self.shape, order="F")
                yield from (whole[start : start + step] for start in range(0, count, step))
                return
            for start in range(0, count, step):
                some = min(step, count - start)
                yield np.frombuffer(stream.read(some * each), self.dtype).reshape(some, *self.shape[1:])


def is_idx(head: bytes) -> bool:
    return len(head) >= 4 and head[:2] == b"\0\0" and head[2] in IDX_TYPES and 1 <= head[3] <= 4


def idx_arrays(name: str, path: Path) -> list[Array]:
    with path.open("rb") as file:
        head = file.read(20)
    if not is_idx(head) or len(head) < (offset := 4 + 4 * head[3]):
        raise DigitflowError(f"{name} does not begin as an IDX file does. Fetch it again.")
    shape = struct.unpack_from(f">{head[3]}I", head, 4)
    array = Array(name, shape, np.dtype(IDX_TYPES[head[2]]), partial(path.open, "rb"), offset)
    return [_whole(array, path.stat().st_size)]


def npy_arrays(name: str, path: Path) -> list[Array]:
    return [_npy(name, partial(path.open, "rb"), path.stat().st_size)]


def npz_arrays(name: str, path: Path) -> list[Array]:
    with _plain_errors(name), zipfile.ZipFile(path) as zipped:
        entries = [entry for entry in zipped.infolist() if entry.filename.endswith(".npy")]
    return [
        _npy(f"{name}/{entry.filename.removesuffix('.npy')}", partial(_member, path, entry), entry.file_size)
        for entry in entries
    ]


@contextmanager
def _member(path: Path, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(path) as zipped, zipped.open(entry) as stream:
        yield stream


def _npy(name: str, opener: Opener, size: int) -> Array:
    with _plain_errors(name), opener() as stream:
        read_header = (
            npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
        )
        shape, column_major, dtype = read_header(stream)
        offset = stream.tell()
    if dtype.hasobject:
        raise DigitflowError(f"{name} is an array of pickled objects.\n{NO_PICKLES}")
    return _whole(Array(name, shape, dtype, opener, offset, column_major), size)


def _whole(array: Array, size: int) -> Array:
    claimed, held = math.prod(array.shape) * array.dtype.itemsize, size - array.offset
    if claimed != held:
        raise DigitflowError(
            f"{array.name} is {'cut short' if claimed > held else 'too long'}: its header claims "
            f"{dimensions(array.shape)} values, or {claimed:,} bytes, and it holds {held:,}. "
            "Fetch or save it again."
        )
    return array


@contextmanager
def _plain_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, TokenError) as error:
        raise DigitflowError(f"{name} is damaged or cut short ({error}). Fetch or save it again.") from None
