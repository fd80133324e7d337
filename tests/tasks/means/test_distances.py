import numpy as np
import pytest

from digitflow.tasks.means.distances import l1, l2


def test_distances_follow_their_definitions():
    images, means = np.split(np.random.default_rng(0).random((8, 30), np.float32), [5])
    gaps = images[:, None] - means
    assert l1(images, means) == pytest.approx(np.abs(gaps).mean(axis=2))
    assert l2(images, means) == pytest.approx(np.sqrt((gaps**2).mean(axis=2)))


def test_an_image_is_at_no_distance_from_itself():
    images = np.random.default_rng(0).random((50, 784), np.float32)
    assert l2(images, images).diagonal() == pytest.approx(0, abs=1e-7)
