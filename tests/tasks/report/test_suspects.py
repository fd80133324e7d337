import numpy as np
import pytest

from digitflow.tasks.report.suspects import pool


def test_models_are_pooled_by_their_odds():
    odds = np.array([[1 / 16], [4.0]])
    assert pool(odds / (1 + odds), np.array([1, 1])) == pytest.approx([1 / 3])
    assert pool(odds / (1 + odds), np.array([1, 2])) == pytest.approx([1 / 2])


def test_a_weak_model_that_is_certain_has_no_veto():
    weak, strong = np.float32([0, 1]), np.float32([0.99, 0.01])
    doubted, trusted = pool(np.stack([weak, strong]), np.array([1, 10]))[::-1]
    assert doubted < 0.1 and trusted > 0.9
