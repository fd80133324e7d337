import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

import handwriting
import mnist
from digitflow.tasks.conventions import measure
from digitflow.tasks.dataset import Schema
from digitflow.tasks.pictures import conformed, resized
from digitflow.tasks.predict.adapt import adapt_pictures, adapt_rows
from sources import encoded

# Those in one piece: a stray speck counts towards the size of a digit in MNIST, but is left out here.
DIGITS = np.stack([digit for digit in mnist.load()[0][:2000] if ndimage.label(digit)[1] == 1])
SCHEMA = Schema((28, 28, 1), ("a",), (0, 255), (0,), (1,))
MNIST = measure(DIGITS[..., None], [], SCHEMA)


def adapted(image, conventions=MNIST, schema=SCHEMA):
    content = encoded(image, compress_level=0)
    [change] = adapt_pictures(conformed(content, schema)[None], [content], conventions, schema)
    return change.pixels


def likeness(image, digit):
    """Two different digits seldom reach 0.6."""
    return np.corrcoef(image.ravel(), digit.ravel())[0, 1]


@pytest.mark.parametrize("kind", handwriting.KINDS)
def test_a_digit_comes_back_as_mnist_would_have_drawn_it(kind):
    place = list(handwriting.KINDS).index(kind)
    picture = handwriting.KINDS[kind](DIGITS[place], np.random.default_rng(place))
    image = adapted(handwriting.as_image(picture))
    assert likeness(image, DIGITS[place]) > 0.6
    assert not MNIST.departures(image[None], SCHEMA)


@pytest.mark.parametrize(
    "feature",
    ["tinted", "ruled", "dotted", "specks", "shadow", "shadow_of_a_hand", "crumpled", "edge_of_the_page"],
)
def test_paper_with_no_writing_is_blank(feature):
    empty = handwriting.photo(np.zeros((320, 400)), np.random.default_rng(0), getattr(handwriting, feature))
    assert adapted(handwriting.as_image(empty)) is None


@pytest.mark.parametrize("size", [(1, 1), (28, 28), (300, 200)])
@pytest.mark.parametrize("colour", ["black", "white", "red", (0, 0, 0, 0)])
def test_an_untouched_canvas_is_blank(size, colour):
    assert adapted(Image.new("RGBA", size, colour)) is None


@pytest.mark.parametrize("size", [(1, 60), (60, 1), (2, 2), (3, 900), (900, 3)])
def test_a_sliver_of_noise_is_blank_or_an_image(size):
    image = adapted(np.random.default_rng(0).integers(256, size=size, dtype=np.uint8))
    assert image is None or np.isfinite(image).all()


def test_a_bold_one_cropped_to_its_ink_is_not_blank():
    bar = Image.new("L", (24, 180)).rotate(-5, expand=True, fillcolor=255)
    rows, columns = np.nonzero(adapted(bar)[..., 0] > 127)
    assert np.ptp(rows) > 17 and np.ptp(columns) < 7


def test_the_hole_in_a_fat_zero_is_not_taken_for_a_stroke():
    canvas = Image.new("L", (280, 280))
    ImageDraw.Draw(canvas).ellipse((80, 10, 200, 270), outline=255, width=45)
    image = adapted(canvas)[..., 0]
    assert image[14, 14] < 64 < min(image[14, :14].max(), image[14, 15:].max())


def test_a_tall_canvas_in_a_screenshot_is_looked_into():
    canvas = np.pad(DIGITS[0].repeat(10, 0).repeat(10, 1), ((110, 110), (0, 0)))
    assert likeness(adapted(np.pad(canvas, 30, constant_values=255)), DIGITS[0]) > 0.8


def test_a_negative_is_only_inverted():
    assert np.array_equal(adapted(255 - DIGITS[0])[..., 0], DIGITS[0])


def test_the_conventions_are_the_datas_own():
    """Here black on white, 40 by 56, in RGB and from -1 to 1."""
    schema = Schema((56, 40, 3), ("a",), (-1, 1), (0,) * 3, (1,) * 3)
    data = 1 - DIGITS[:300, :, 4:24, None].repeat(2, 1).repeat(2, 2).repeat(3, 3) / np.float32(127.5)
    chalk = handwriting.KINDS["chalk"](DIGITS[1], np.random.default_rng(0))
    image = adapted(handwriting.as_image(chalk), measure(data, [], schema), schema)
    assert (image.min(), image.max()) == pytest.approx((-1, 1), abs=0.02)
    assert likeness(image, data[1]) > 0.6


def test_an_odd_row_in_a_table_that_conforms_is_left_alone_unless_it_is_blank():
    rows = np.stack([*DIGITS[:5], np.roll(DIGITS[5], 4), DIGITS[6] * 0])[..., None]
    assert list(adapt_rows(rows, MNIST, SCHEMA)) == [(6, None)]


def test_a_table_of_coarse_digits_is_redrawn():
    rows = resized(resized(DIGITS[:40, 4:24, 4:24, None], (10, 10)), (28, 28))
    redrawn = dict(adapt_rows(rows, MNIST, SCHEMA))
    assert np.median([likeness(redrawn[place], DIGITS[place]) for place in range(40)]) > 0.75
