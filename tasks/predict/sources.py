"""Turns files and folders into batches of images in a model's shape and scale."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..dataset import Schema
from ..download.source import _walk
from ..errors import DigitflowError
from ..pictures import UnreadableError, conformed
from ..read import Data
from ..read.loose import Images, Item, Photo, Unusable, read_loose
from ..unpacked import is_picture

_MOST_PICTURES = 512
_MOST_BYTES = 2**25


class Pictures(NamedTuple):
    origins: list[str]
    pixels: np.ndarray
    contents: list[bytes]
    """Their files, which have the detail that redrawing needs."""


def batches(paths: Iterable[Path], schema: Schema, data: Data) -> Iterator[Pictures | Images | Unusable]:
    items = (item for path in paths for item in _read(path, schema, data))
    for kind, alike in groupby(items, type):
        yield from _gather(alike, schema) if kind is Photo else alike  # pyright: ignore


def _read(path: Path, schema: Schema, data: Data) -> Iterator[Item]:
    try:
        if not path.is_dir():
            path.stat()
            yield from (
                [Photo(str(path), path.read_bytes())]
                if is_picture(path.name)
                else read_loose({str(path): path}, schema, data)
            )
        elif names := _walk(str(path), "", (str(path.resolve()),)):
            yield from read_loose({str(path / name): path / name for name in names}, schema, data)
        else:
            yield Unusable(f"The folder {path} has no files.")
    except OSError as error:
        yield Unusable(f"Cannot read {error.filename or path}: {error.strerror}.")
    except DigitflowError as error:
        yield Unusable(str(error))


def _gather(photos: Iterable[Photo], schema: Schema) -> Iterator[Pictures | Unusable]:
    held: list[tuple[Photo, np.ndarray]] = []
    size = 0
    for photo in photos:
        try:
            held.append((photo, conformed(photo.content, schema)))
        except UnreadableError as error:
            yield Unusable(f"Cannot read {photo.origin}: {error}.")
            continue
        size += len(photo.content) + held[-1][1].nbytes
        if len(held) == _MOST_PICTURES or size > _MOST_BYTES:
            yield _joined(held)
            held, size = [], 0
    if held:
        yield _joined(held)


def _joined(held: list[tuple[Photo, np.ndarray]]) -> Pictures:
    photos, pixels = zip(*held, strict=True)
    return Pictures([each.origin for each in photos], np.stack(pixels), [each.content for each in photos])
