"""Decodes many pictures into blocks of one size."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..pictures import Size, UnreadableError, decode, measure
from .part import Block, Fault, block_length
from .png import decode_plain

_SURVEYED = 200


class Picture(NamedTuple):
    origin: str
    read: Callable[[], bytes] | None
    """None for one that a table lists and the source lacks."""

    label: str | None = None
    id: str = ""


def survey(pictures: Sequence[Picture]) -> list[Size]:
    """The sizes of an even sample of them."""
    step = max(1, len(pictures) // _SURVEYED)
    return [size for picture in pictures[::step] if picture.read and (size := measure(picture.read()))]


def decoded(pictures: Sequence[Picture], size: Size) -> Iterator[Block]:
    """Large pictures go a few at a time, so that progress is reported often."""
    start, step = 0, 1
    while start < len(pictures):
        block = _block(pictures[start : start + step], size)
        yield block
        start += len(block.images)
        largest = max(height * width for height, width in {size, *(block.sizes or ())})
        step = min(2 * step, block_length(largest // 8), block_length(3 * size[0] * size[1]))


def _block(pictures: Sequence[Picture], size: Size) -> Block:
    origins, readers, labels, ids = zip(*pictures, strict=True)
    if (plain := decode_plain((read() if read else b"" for read in readers), size)) is not None:
        return Block(plain, origins, labels, ids=ids)
    images, sizes, faults = [], [], {}
    for place, read in enumerate(readers):
        try:
            if not read:
                raise UnreadableError("it has a label, but there is no such picture")
            image, found = decode(read(), size)
        except UnreadableError as error:
            faults[place] = Fault("unreadable", str(error))
            image, found = np.zeros((*size, 1), np.uint8), size
        images.append(image)
        sizes.append(found)
    if len({image.shape for image in images}) > 1:
        images = [np.broadcast_to(image, (*size, 3)) for image in images]
    return Block(np.array(images), origins, labels, faults, ids, sizes)
