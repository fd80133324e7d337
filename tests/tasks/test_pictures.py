import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image

from digitflow.tasks.dataset import Schema
from digitflow.tasks.pictures import UnreadableError, conformed, decode, resized
from sources import digits, encoded

GREY = digits(1)[0][0][:, 2:]
COLOUR = np.dstack([GREY, GREY // 2, 255 - GREY])
CLEAR = np.zeros_like(GREY)


def pixels(content):
    return decode(content)[0].squeeze()


@pytest.mark.parametrize("kind", ["PNG", "BMP", "TIFF", "WEBP"])
def test_lossless_formats_give_the_same_pixels(kind):
    assert_array_equal(pixels(encoded(COLOUR, kind, lossless=True)), COLOUR)
    assert (decode(encoded(GREY, kind, lossless=True))[0] == GREY[..., None]).all()


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_jpeg(mode):
    content = encoded(Image.fromarray(COLOUR).convert(mode), "JPEG", quality=100, subsampling=0)
    assert_allclose(pixels(content).astype(int), COLOUR, atol=6)


def test_a_palette_gives_its_colours_and_not_their_numbers():
    picture = Image.frombytes("P", GREY.shape[::-1], GREY.tobytes())
    picture.putpalette([value for shade in range(256) for value in (shade, shade // 2, 255 - shade)])
    assert_array_equal(pixels(encoded(picture)), COLOUR)


def test_one_bit_is_black_and_white():
    assert_array_equal(pixels(encoded(GREY > 127)), 255 * (GREY > 127))


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
def test_sixteen_bits_are_scaled_and_not_clipped(kind):
    assert_array_equal(pixels(encoded(GREY.astype(np.uint16) * 257, kind)), GREY)
    assert_allclose(pixels(encoded(GREY.astype(np.uint16), kind)), GREY / 257, rtol=1e-6)


@pytest.mark.parametrize("channels", [1, 3])
def test_ink_on_a_clear_canvas_is_not_blank(channels):
    black, white = (np.dstack([CLEAR + shade] * channels + [GREY]) for shade in (0, 255))
    assert_array_equal(pixels(encoded(black))[..., 0], 255 - GREY)
    assert_array_equal(pixels(encoded(white))[..., 0], GREY)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "WEBP"])
def test_exif_rotation_is_undone(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    options = {"quality": 100, "lossless": True} if kind != "TIFF" else {}
    image, size = decode(encoded(np.rot90(GREY), kind, exif=exif, **options))
    assert size == GREY.shape
    assert_allclose(image[..., 0].astype(int), GREY, atol=3)


@pytest.mark.parametrize("saved", [GREY // 17, GREY // 17 * 17], ids=["on its scale", "on 0..255"])
def test_a_picture_is_brought_to_a_datasets_narrower_scale(saved):
    schema = Schema((*GREY.shape, 1), ("a", "b"), (0, 15), (0.1,), (0.3,))
    assert_allclose(conformed(encoded(saved), schema)[..., 0], GREY // 17, rtol=1e-6)


def test_arrays_are_resized_as_pictures_are():
    assert_array_equal(
        resized(np.stack([COLOUR, 255 - COLOUR]), (9, 14))[0], decode(encoded(COLOUR), (9, 14))[0]
    )


def claiming(width, height):
    header = b"IHDR" + struct.pack(">II5B", width, height, 8, 0, 0, 0, 0)
    content = encoded(GREY)
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


@pytest.mark.parametrize(
    "content, message",
    [
        (b"", "it is empty"),
        (b"not a picture", "it is not a PNG"),
        (encoded(GREY)[:-60], "damaged or cut short"),
        (encoded(COLOUR, "JPEG")[:-60], "damaged or cut short"),
        (claiming(26, 29), "claims more rows than the file holds"),
        (claiming(10_000, 10_000), "claims more pixels than the file can hold"),
        (claiming(11_000, 11_000), "more than 120,000,000 pixels"),
        (claiming(100_000, 100_000), "more than 120,000,000 pixels"),
    ],
    ids=["empty", "text", "cut PNG", "cut JPEG", "a row short", "too few rows", "huge", "vast"],
)
def test_what_is_no_picture_says_why(content, message):
    with pytest.raises(UnreadableError, match=message):
        decode(content)
