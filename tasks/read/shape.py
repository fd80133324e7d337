"""How the numbers that a file holds for one image make rows, columns and channels."""

import math
from dataclasses import dataclass

import numpy as np

from ..errors import DigitflowError
from ..pictures import MOST_PIXELS, Size
from ..wording import dimensions
from . import Data
from .names import is_emnist


@dataclass(frozen=True)
class Shape:
    height: int
    width: int
    channels: int = 1

    planar: bool = False
    """All the red values come first, then the green, then the blue."""

    transposed: bool = False

    @property
    def size(self) -> Size:
        return (self.width, self.height) if self.transposed else (self.height, self.width)

    def arrange(self, values: np.ndarray) -> np.ndarray:
        """(count, height, width, channels)"""
        if self.planar:
            images = np.moveaxis(values.reshape(-1, self.channels, self.height, self.width), 1, -1)
        else:
            images = values.reshape(-1, self.height, self.width, self.channels)
        return images.swapaxes(1, 2) if self.transposed else images

    def __str__(self) -> str:
        colour = "" if self.channels == 1 else " in colour planes" if self.planar else " in colour"
        return dimensions(self.size) + colour + (", stored transposed" if self.transposed else "")


def fits_an_image(values: int, data: Data) -> bool:
    """Whether a flat row of this many values makes an image, declared or square."""
    if data.shape:
        return values == math.prod(data.shape)
    return bool(_side(values) or (values % 3 == 0 and _side(values // 3)))


def find_shape(name: str, lengths: tuple[int, ...], sample: np.ndarray, data: Data) -> Shape:
    """`lengths` are one image's as stored, and `sample` holds the first few images."""
    count = math.prod(lengths)
    if not 0 < count <= MOST_PIXELS:
        raise DigitflowError(f"{name} claims images of {count:,} pixels. The limit is {MOST_PIXELS:,}.")
    if data.shape and math.prod(data.shape) != count:
        raise DigitflowError(
            f"{name} has {count:,} values an image, but data.shape, {dimensions(data.shape)}, "
            f"has {math.prod(data.shape):,}."
        )
    transposed = is_emnist(name) if data.transpose is None else data.transpose
    match data.shape or (lengths if len(lengths) > 1 else _square(name, count, sample)):
        case (height, width):
            return Shape(height, width, transposed=transposed)
        case (height, width, 1 | 3 as channels):
            return Shape(height, width, channels, transposed=transposed)
        case (1 | 3 as channels, height, width):
            return Shape(height, width, channels, planar=True, transposed=transposed)
    raise DigitflowError(
        f"{name} holds items of {dimensions(lengths)}, which are neither grey nor RGB images.\n"
        "Save them as (count, height, width) or (count, height, width, 3)."
    )


def _side(values: int) -> int | None:
    side = math.isqrt(max(values, 0))
    return side if side * side == values and side > 1 else None


def _square(name: str, count: int, sample: np.ndarray) -> tuple[int, ...]:
    if side := _side(count):
        _check_width(name, side, sample)
        return side, side
    if not (count % 3 == 0 and (side := _side(count // 3))):
        raise DigitflowError(
            f"{name} has {count:,} pixel values an image, which make no square.\n"
            "State the shape with --set data.shape=HEIGHT,WIDTH, or the label with --set data.label=NAME."
        )
    interleaved = _roughness(Shape(side, side, 3).arrange(sample))
    planar = _roughness(Shape(side, side, 3, planar=True).arrange(sample))
    if min(interleaved, planar) < 0.8 * max(interleaved, planar):
        return (side, side, 3) if interleaved < planar else (3, side, side)
    raise DigitflowError(
        f"{name} holds {side}×{side} colour images, but the order of their values is unclear.\n"
        f"Say --set data.shape={side},{side},3 for RGBRGB..., or --set data.shape=3,{side},{side} for planes."
    )


def _roughness(images: np.ndarray) -> float:
    """Neighbouring pixels are alike only when the values are laid out rightly."""
    images = np.nan_to_num(images.astype(np.float32), posinf=0, neginf=0)
    return float(sum(np.abs(np.diff(images, axis=axis)).sum(dtype=np.float64) for axis in (1, 2)))


def _check_width(name: str, side: int, sample: np.ndarray) -> None:
    """256 values may be 8×32. A value is most like the one a whole row further on, which shows the width."""
    count = side * side
    values = np.nan_to_num(sample[:64].reshape(-1, count).astype(np.float32), posinf=0, neginf=0)

    def is_row(width: int, margin: float) -> bool:
        less, at, more = (
            np.abs(values[:, lag:] - values[:, :-lag]).mean() for lag in range(width - 1, width + 2)
        )
        return bool(at < margin * min(less, more))

    if len(values) < 10 or side <= 4 or is_row(side, 1):
        return
    for width in range(4, count // 4 + 1):
        if count % width == 0 and is_row(width, 0.9):
            raise DigitflowError(
                f"{name} has {count:,} pixels an image, which look more like {count // width}×{width} than "
                f"{side}×{side}.\nState the shape with --set data.shape=HEIGHT,WIDTH."
            )
