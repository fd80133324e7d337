"""The one size that all the images get."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from ..pictures import Size
from . import Data
from .part import Part

LARGEST_KEPT = 128 * 128
SHRUNK_SIDE = 64


def choose_size(parts: Sequence[Part], data: Data) -> Size:
    """The stated size, else that of most images, else their median. Large ones are shrunk."""
    if data.size:
        return data.size[0], data.size[-1]
    votes: Counter[Size] = Counter()
    for part in parts:
        for size in part.sizes:
            votes[size] += max(1, part.count // len(part.sizes))
    if not votes:
        return 1, 1
    (height, width), count = votes.most_common(1)[0]
    if 2 * count < votes.total():
        height, width = (int(median(size[axis] for size in votes.elements())) for axis in (0, 1))
    if height * width <= LARGEST_KEPT:
        return height, width
    shrink = SHRUNK_SIDE / max(height, width)
    return max(1, round(height * shrink)), max(1, round(width * shrink))


def is_resized(part: Part, data: Data) -> bool:
    """Small arrays of different sizes suggest a mistake, so they are left for validation to refuse."""
    return bool(data.size) or any(height * width > LARGEST_KEPT for height, width in part.sizes)
