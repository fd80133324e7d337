import numpy as np
import pytest

from digitflow.tasks.ranges import USUAL, usual_range


@pytest.mark.parametrize("bounds", USUAL)
def test_the_narrowest_usual_range_is_found(bounds):
    assert usual_range(np.full(50, bounds[0]), np.full(50, 0.9 * bounds[1])) == bounds


@pytest.mark.parametrize("count", [5, 1000])
@pytest.mark.parametrize("stray", [300, 70_000])
def test_a_stray_value_is_not_a_new_scale(count, stray):
    assert usual_range(np.zeros(count), np.array([255] * (count - 1) + [stray])) == (0, 255)


def test_however_many_images_reach_300_they_are_not_16_bit():
    assert usual_range(np.zeros(50), np.array([254] + [300] * 49)) == (0, 255)


def test_blank_images_do_not_narrow_the_range():
    assert usual_range(np.zeros(100), np.array([0] * 97 + [255] * 3)) == (0, 255)


def test_rounding_in_float32_is_forgiven():
    assert usual_range(np.zeros(9), np.full(9, 1.0000001)) == (0, 1)


def test_standardised_pixels_have_no_usual_range():
    assert usual_range(np.full(9, -0.42), np.full(9, 2.82)) is None
