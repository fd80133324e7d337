import numpy as np
import pytest
from scipy import ndimage

import mnist
from digitflow.tasks.conventions import Conventions, measure
from digitflow.tasks.dataset import Schema

DIGITS = mnist.load()[0][:2000, :, :, None]


def schema(images):
    return Schema(images.shape[1:], ("a",), (0, 255), (0,), (1,))


def ink(images):
    return measure(images, [], schema(images)).ink


def test_mnists_conventions_are_found_from_its_pixels():
    found = ink(DIGITS)
    assert (found.ground, found.colour, found.size, found.centring) == ([0], [1], 20, "mass")
    assert found.centre == pytest.approx([14.5, 14.5], abs=0.1)
    assert 2 < found.width < 3


def test_so_are_those_of_blue_ink_on_cream():
    found = ink((np.array([250, 240, 200]) - DIGITS / 255 * [250, 240, 80]).round().astype(np.uint8))
    assert np.multiply([found.ground, found.colour], 255) == pytest.approx(
        np.array([[250, 240, 200], [0, 0, 120]]), abs=1
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda images, rng: images // 2 + rng.integers(128, size=images.shape),
        lambda images, rng: ndimage.maximum_filter(images, (1, 8, 8, 1)),
        lambda images, rng: images * np.eye(3)[rng.integers(3, size=(len(images), 1, 1))],
        lambda images, rng: np.where(rng.random((len(images), 1, 1, 1)) < 0.5, images, 255 - images),
    ],
    ids=["textured ground", "solid objects", "inks of several colours", "both polarities"],
)
def test_other_data_is_not_taken_for_ink_on_a_plain_ground(change):
    assert ink(change(DIGITS[:300], np.random.default_rng(0)).astype(np.uint8)) is None


def test_nearly_all_unseen_digits_follow_the_conventions_and_altered_ones_do_not():
    conventions, unseen = measure(DIGITS, [], schema(DIGITS)), mnist.load()[0][-1000:, :, :, None]
    assert len(conventions.departures(unseen, schema(DIGITS))) < 10
    for altered in (255 - unseen, unseen // 3, np.roll(unseen, 3, axis=2), unseen | 40, unseen * 0):
        assert len(conventions.departures(altered, schema(DIGITS))) == 1000


def test_a_held_out_image_is_the_data_however_odd(tmp_path):
    odd = 255 - DIGITS[:2]
    measure(DIGITS, [odd[:1]], schema(DIGITS)).save(tmp_path)
    assert Conventions.load(tmp_path).departures(odd, schema(DIGITS)) == [1]
