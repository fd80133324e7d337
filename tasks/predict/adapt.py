"""Decides what the model sees: an image as it is, if it follows the data's conventions, or else redrawn."""

from collections.abc import Callable, Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..conventions import Conventions, Ink, are_flat
from ..dataset import Schema
from ..pictures import decode, measure
from ..ranges import rescaled
from .figure import find_figure
from .paper import WORKING_SIZE
from .redraw import redraw

_LARGEST = 2 * WORKING_SIZE  # With detail to spare for looking inside a frame.


class Adapted(NamedTuple):
    place: int
    pixels: np.ndarray | None
    """On the stored scale. None if the image is blank."""


def adapt_pictures(
    pixels: np.ndarray, contents: list[bytes], conventions: Conventions, schema: Schema
) -> Iterator[Adapted]:
    """Those that must change, given the pictures' files and their pixels as the pipeline would store them."""
    departures = conventions.departures(pixels, schema)
    return _adapt(pixels, departures, lambda index: _detail(contents[index]), conventions, schema)


def adapt_rows(pixels: np.ndarray, conventions: Conventions, schema: Schema) -> Iterator[Adapted]:
    """The rows of a table were all made one way, so if most follow the conventions the rest are only odd."""
    departures = conventions.departures(pixels, schema)
    if 2 * len(departures) < len(pixels):
        departures = list(compress(departures, are_flat(pixels[departures])))
    return _adapt(pixels, departures, lambda index: schema.to_unit(pixels[index]), conventions, schema)


def _adapt(
    pixels: np.ndarray,
    departures: list[int],
    original: Callable[[int], np.ndarray],
    conventions: Conventions,
    schema: Schema,
) -> Iterator[Adapted]:
    if conventions.ink is None or not departures:  # With no ink to depart from, only blank images depart.
        yield from (Adapted(index, None) for index in departures)
        return
    negatives = np.float32(sum(schema.pixel_range)) - pixels[departures]
    beyond_inverting = set(conventions.departures(negatives, schema))
    for place, index in enumerate(departures):
        if place in beyond_inverting:
            yield Adapted(index, _redrawn(original(index), conventions.ink, schema))
        else:
            yield Adapted(index, negatives[place])


def _redrawn(picture: np.ndarray, ink: Ink, schema: Schema) -> np.ndarray | None:
    figure = find_figure(picture)
    return None if figure is None else rescaled(redraw(figure, ink, schema.shape), (0, 1), schema.pixel_range)


def _detail(content: bytes) -> np.ndarray:
    size = np.array(measure(content))
    fitted = np.ceil(size * min(1, _LARGEST / size.max())).astype(int)
    return decode(content, tuple(fitted.tolist()))[0] / np.float32(255)
