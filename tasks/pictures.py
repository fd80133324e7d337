"""Turns a picture file into pixels as a person would see it: upright, opaque, and on the 0..255 scale."""

import io
import math
import struct
import warnings
import zlib

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from .dataset import Schema
from .errors import DigitflowError
from .ranges import rescaled

Size = tuple[int, int]
"""Height and width."""

MOST_PIXELS = 120_000_000
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)

_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP")
_LIGHT_INK = 160

# Pixels a byte in a one-bit PNG at deflate's best. The PNG and JPEG decoders fill in what a file lacks.
_DENSEST = 8 * 1032
_PNG_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}  # By colour type.


class UnreadableError(DigitflowError):
    """Says why some bytes are no picture, without naming the file."""


def decode(content: bytes, size: Size | None = None) -> tuple[np.ndarray, Size]:
    """Pixels (height, width, 1 or 3), resized if a size is given, and the size that the picture had.

    They are uint8, or float32 where the file has more than 8 bits.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            picture, found = _open(content)
            if size:
                picture.draft(None, (2 * max(size), 2 * max(size)))
            ImageOps.exif_transpose(picture, in_place=True)
            picture = _simplified(picture)
        if size and size != found:
            picture = _resize(picture, size)
    except UnreadableError:
        raise
    except Exception as error:  # Pillow's decoders raise errors of many kinds.
        raise UnreadableError(f"the picture is damaged or cut short ({error})") from None
    pixels = np.frombuffer(picture.tobytes(), np.float32 if picture.mode == "F" else np.uint8)
    return pixels.reshape(picture.height, picture.width, -1), found


def measure(content: bytes) -> Size | None:
    """A picture's upright size, or None if it is unreadable."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _open(content)[1]
    except Exception:
        return None


def resized(images: np.ndarray, size: Size) -> np.ndarray:
    """Images (count, height, width, channels) on any scale, in the same way as `decode`."""
    if images.shape[1:3] == size:
        return images
    planes = np.moveaxis(images, -1, 1).reshape(-1, *images.shape[1:3])
    planes = np.array([np.asarray(_resize(Image.fromarray(plane), size)) for plane in planes])
    return np.moveaxis(planes.reshape(len(images), -1, *size), 1, -1)


def conformed(content: bytes, schema: Schema) -> np.ndarray:
    """A picture as the pipeline would store it in a dataset of this schema."""
    pixels = with_channels(decode(content, schema.shape[:2])[0], schema.shape[2])
    low, high = schema.pixel_range
    if 0 <= low <= pixels.min() and pixels.max() <= high <= 255:  # Saved on a narrower scale, such as 0..16.
        return pixels
    return rescaled(pixels, (0, 255), schema.pixel_range)


def with_channels(images: np.ndarray, channels: int) -> np.ndarray:
    """Grey or RGB."""
    if images.shape[-1] <= channels:
        return np.broadcast_to(images, (*images.shape[:-1], channels))
    grey = (images @ _LUMA)[..., None]
    return grey.round().astype(np.uint8) if images.dtype == np.uint8 else grey


def _resize(picture: Image.Image, size: Size) -> Image.Image:
    return picture.resize((size[1], size[0]), Image.Resampling.BILINEAR)


def _open(content: bytes) -> tuple[Image.Image, Size]:
    too_large = f"the picture has more than {MOST_PIXELS:,} pixels, which is the limit"
    try:
        picture = Image.open(io.BytesIO(content), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise UnreadableError(too_large) from None
    except UnidentifiedImageError:
        raise UnreadableError(
            impostor(content) or "it is not a PNG, JPEG, BMP, TIFF or WebP picture"
        ) from None
    if picture.width * picture.height > MOST_PIXELS:
        raise UnreadableError(too_large)
    if picture.format in ("PNG", "JPEG") and picture.width * picture.height > _DENSEST * len(content):
        raise UnreadableError("the picture's header claims more pixels than the file can hold")
    if picture.format == "PNG" and _lacks_rows(picture, content):
        raise UnreadableError("the picture's header claims more rows than the file holds")
    # Pillow itself gives a TIFF's size upright.
    turned = picture.format != "TIFF" and picture.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return picture, picture.size if turned else (picture.height, picture.width)


def _lacks_rows(png: Image.Image, content: bytes) -> bool:
    """Pillow leaves such rows at zero, so the data is measured only if the last row is."""
    if any(png.crop((0, png.height - 1, png.width, png.height)).tobytes()):
        return False
    bits = content[24] * _PNG_CHANNELS[content[25]]
    claimed = png.height * (1 + math.ceil(png.width * bits / 8))  # Interlacing only adds to it.
    place, packed = 8, []
    while place + 8 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, place)
        if kind == b"IDAT":
            packed.append(content[place + 8 : place + 8 + length])
        place += length + 12
    return len(zlib.decompressobj().decompress(b"".join(packed), claimed)) < claimed


def impostor(head: bytes) -> str | None:
    """What a file really is, if it is one of the things that a failed download leaves in its place."""
    if not head:
        return "it is empty"
    if head.startswith(b"version https://git-lfs"):
        return "it is a Git LFS pointer, not the data; fetch that with `git lfs pull`"
    if head[:200].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "it is a web page, not the data; download the raw file"
    return None


def _simplified(picture: Image.Image) -> Image.Image:
    """In mode L, RGB or F."""
    if picture.mode.startswith(("I", "F")):
        pixels = np.asarray(picture, np.float32)
        if picture.mode == "F":
            return Image.fromarray(pixels * 255 if pixels.max() <= 1 else pixels)
        # Pillow saves NumPy's default integers as a 32-bit TIFF, whatever their range.
        is_eight_bit = (picture.format, picture.mode) == ("TIFF", "I") and pixels.max() <= 255
        return Image.fromarray(pixels if is_eight_bit else pixels / 257)
    if picture.has_transparency_data:
        return _on_ground(picture.convert("RGBA"))
    return picture if picture.mode in ("L", "RGB") else picture.convert("L" if picture.mode == "1" else "RGB")


def _on_ground(picture: Image.Image) -> Image.Image:
    """On white, unless all that is drawn is so light that it would vanish there."""
    alpha = picture.getchannel("A")
    opacity, shades = (np.frombuffer(each.tobytes(), np.uint8) for each in (alpha, picture.convert("L")))
    drawn = shades[opacity > opacity.max() // 2]
    is_light = drawn.size and drawn.min() >= _LIGHT_INK
    ground = Image.new("RGB", picture.size, "black" if is_light else "white")
    ground.paste(picture, mask=alpha)
    return ground
