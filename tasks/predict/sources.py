"""Turns files and folders into batches of images in a model's shape and scale."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..dataset import Schema
from ..download.source import file_names
from ..errors import DigitflowError
from ..pictures import UnreadableError, conformed
from ..read import Data
from ..read.kinds import cannot_open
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
    held: list[tuple[Photo, np.ndarray]] = []
    size = 0
    for item in items:
        if held and (isinstance(item, Images) or len(held) == _MOST_PICTURES or size > _MOST_BYTES):
            yield _joined(held)
            held, size = [], 0
        if not isinstance(item, Photo):
            yield item
            continue
        try:
            pixels = conformed(item.content, schema)
        except UnreadableError as error:
            yield Unusable(f"Cannot read {item.origin}: {error}.")
        else:
            held.append((item, pixels))
            size += len(item.content) + pixels.nbytes
    if held:
        yield _joined(held)


def _read(path: Path, schema: Schema, data: Data) -> Iterator[Item]:
    try:
        if is_picture(path.name) and not path.is_dir():
            yield Photo(str(path), path.read_bytes())
        elif not path.exists():
            yield Unusable(f"There is no file or folder {path}.")
        elif files := _files(path):
            yield from read_loose({str(file): file for file in files}, schema, data)
        else:
            yield Unusable(f"The folder {path} has no files.")
    except OSError as error:
        yield Unusable(cannot_open(str(error.filename or path), error))
    except DigitflowError as error:
        yield Unusable(str(error))


def _files(path: Path) -> list[Path]:
    return [path / name for name in file_names(path)] if path.is_dir() else [path]


def _joined(held: list[tuple[Photo, np.ndarray]]) -> Pictures:
    photos, pixels = zip(*held, strict=True)
    return Pictures([each.origin for each in photos], np.stack(pixels), [each.content for each in photos])
