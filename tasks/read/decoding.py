"""Decodes many pictures into blocks of one size."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..pictures import Size, UnreadableError, decode, measure
from .part import Block, Fault, block_length

_SURVEYED = 200


@dataclass(frozen=True, slots=True)
class Picture:
    origin: str
    read: Callable[[], bytes] | None
    """None for one that a table lists and the source lacks."""

    label: str | None = None
    id: str = ""


def survey(pictures: Sequence[Picture]) -> list[Size]:
    """The sizes of an even sample of them."""
    step = max(1, len(pictures) // _SURVEYED)
    return [size for picture in pictures[::step] if picture.read and (size := measure(picture.read()))]


def decoded(pictures: Sequence[Picture], size: Size | None) -> Iterator[Block]:
    """With no size, each keeps its own and is a block by itself."""
    start, step = 0, 1
    while start < len(pictures):
        block = _block(pictures[start : start + step], size)
        yield block
        start += len(block.images)
        if size and block.sizes:  # Large pictures go a few at a time, so that progress is reported often.
            step = min(
                2 * step, block_length(max(height * width for height, width in (size, *block.sizes)) // 8)
            )
            step = min(step, block_length(3 * size[0] * size[1]))


def _block(pictures: Sequence[Picture], size: Size | None) -> Block:
    images, sizes, faults = [], [], {}
    for place, picture in enumerate(pictures):
        try:
            if not picture.read:
                raise UnreadableError("it has a label, but there is no such picture")
            image, found = decode(picture.read(), size)
        except UnreadableError as error:
            faults[place] = Fault("unreadable", str(error))
            found = size or (1, 1)
            image = np.zeros((*found, 1), np.uint8)
        images.append(image)
        sizes.append(found)
    if len({image.shape for image in images}) > 1:
        images = [np.broadcast_to(image, (*image.shape[:2], 3)) for image in images]
    origins, labels = [each.origin for each in pictures], [each.label for each in pictures]
    return Block(np.array(images), origins, labels, faults, [each.id for each in pictures], sizes)
