"""Reads the files that `predict` is given. Labels and layout do not matter, and a bad file stops nothing."""

import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..dataset import Schema
from ..errors import DigitflowError
from ..job import no_progress
from ..ordering import natural
from ..pictures import resized, with_channels
from ..ranges import FAINT, Range, rescaled, span, usual_range, within
from ..unpacked import File, load_files
from ..untar.archives import is_packed
from ..untar.unpack import unpack
from . import Data
from .arrays import image_parts
from .facts import narrowed
from .kinds import FORMATS, cannot_open, sort_files
from .part import Part
from .table import Table
from .tables import table_parts


class Photo(NamedTuple):
    """A picture file, for `pictures.decode` or `pictures.conformed`."""

    origin: str
    content: bytes


class Images(NamedTuple):
    origins: list[str]

    pixels: np.ndarray
    """In the schema's shape and on its scale."""


class Unusable(NamedTuple):
    """A file, or one image in it. The message names it."""

    message: str


Item = Photo | Images | Unusable


def read_loose(source: Mapping[str, Path], schema: Schema, data: Data) -> Iterator[Item]:
    """Everything in some files, given by the names to show. `data` is how the model's own source was read."""
    data = data.model_copy(update={"files": None})
    files: dict[str, File] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, path in source.items():
            try:
                files |= _opened(name, path, Path(scratch), data)
            except DigitflowError as error:
                yield Unusable(str(error))
            except OSError as error:
                yield Unusable(cannot_open(name, error))
        nothing = bool(files)
        for item in _items(files, schema, data):
            nothing = False
            yield item
        if nothing:
            yield Unusable(f"Found no images in {next(iter(source))}. {FORMATS}")


def _opened(name: str, path: Path, scratch: Path, data: Data) -> dict[str, File]:
    if not is_packed(name, path):
        return {name: File(path)}
    folder = Path(tempfile.mkdtemp(dir=scratch))
    unpack({name: path}, folder, data.max_gigabytes, data.max_files, no_progress)
    return {each if each == name else f"{name}/{each}": file for each, file in load_files({}, folder).items()}


def _items(files: Mapping[str, File], schema: Schema, data: Data) -> Iterator[Item]:
    found = sort_files(files, data)
    for name in sorted(found.pictures, key=natural):
        try:
            yield Photo(name, found.pictures[name].read())
        except OSError as error:
            yield Unusable(cannot_open(name, error))
    yield from map(Unusable, found.broken.values())
    suffixes = {Path(name).suffix for name in (*found.arrays, *found.tables)} - {""}
    for name, reason in found.unread.items():
        if len(files) == 1 or Path(name).suffix in suffixes:
            yield Unusable(reason)
    readers = [partial(image_parts, arrays, data) for arrays in found.arrays.values()]
    for read in readers + [partial(_table_parts, table, data) for table in found.tables.values()]:
        try:
            for part in read():
                yield from _images(part, schema, data)
        except DigitflowError as error:
            yield Unusable(str(error))


def _table_parts(table: Table, data: Data) -> list[Part]:
    """The run's label column is only kept apart from the pixels, if this table has it too."""
    is_here = (data.label or "none").casefold() in ("first", "last", *map(str.casefold, table.names))
    return table_parts(table, data if is_here else data.model_copy(update={"label": "none"}))


def _images(part: Part, schema: Schema, data: Data) -> Iterator[Item]:
    size, bounds = schema.shape[:2], None
    for block in part.blocks(size):
        pixels, gaps = narrowed(block.images, part.columns)
        extremes = pixels.min(axis=(1, 2, 3)), pixels.max(axis=(1, 2, 3))
        bounds = bounds or _range(part, extremes, schema, data)
        outside = np.flatnonzero(~within(*extremes, bounds)).tolist()
        faults = dict.fromkeys(outside, f"has pixels outside {span(bounds)}")
        faults |= {row: fault.detail for row, fault in (gaps | block.faults).items()}
        yield from (Unusable(f"{block.origins[row]}: {faults[row]}") for row in sorted(faults))
        if kept := [row for row in range(len(pixels)) if row not in faults]:
            pixels = with_channels(resized(pixels[kept], size), schema.shape[2])
            pixels = rescaled(pixels, bounds, schema.pixel_range)
            yield Images([block.origins[row] for row in kept], pixels)


def _range(part: Part, extremes: tuple[np.ndarray, np.ndarray], schema: Schema, data: Data) -> Range:
    """A range that was declared for the model's source holds here too, if the images fill it."""
    low, high = schema.pixel_range
    fills = np.median(extremes[1].astype(float) - extremes[0]) > FAINT * (high - low)
    if data.pixel_range and fills and within(*extremes, (low, high)).mean() > 0.5:
        return low, high
    return part.pixel_range or usual_range(*extremes) or (low, high)
