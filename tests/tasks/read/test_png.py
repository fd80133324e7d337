import numpy as np
import pytest
from numpy.testing import assert_array_equal

from digitflow.tasks.read.png import decode_plain
from sources import digits, encoded

IMAGES = digits(20)[0][:, 6:22, 4:24, None]
SOUND = encoded(IMAGES[0, ..., 0])


@pytest.mark.parametrize("channels", [1, 3])
def test_a_run_of_pngs_gives_each_its_own_pixels(channels):
    noise = np.random.default_rng(0).integers(0, 9, (20, 16, 20, channels), np.uint8)
    images = IMAGES // 2 + noise.cumsum(axis=2, dtype=np.uint8)
    contents = [encoded(image.squeeze(), optimize=True, dpi=(72, 72)) for image in images]
    assert_array_equal(decode_plain(iter(contents), (16, 20)), images)


@pytest.mark.parametrize(
    "odd",
    [
        encoded(IMAGES[0, ..., 0].T),
        encoded(IMAGES[0].repeat(3, -1)),
        encoded(IMAGES[0, ..., 0], transparency=0),
        encoded(IMAGES[0, ..., 0], "BMP"),
        SOUND[:-20],
        SOUND[:-17] + bytes([SOUND[-17] ^ 1]) + SOUND[-16:],
    ],
    ids=["size", "colour", "transparent", "format", "cut", "altered"],
)
def test_a_run_with_an_odd_picture_is_left_to_the_usual_way(odd):
    assert decode_plain(iter([SOUND, odd]), (16, 20)) is None
