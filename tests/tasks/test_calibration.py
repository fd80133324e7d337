import numpy as np
import pytest

from digitflow.tasks.calibration import fit_temperature, softmax


@pytest.mark.parametrize("temperature", [0.001, 0.6, 400])
def test_the_true_temperature_is_recovered(temperature):
    rng = np.random.default_rng(0)
    honest = 3 * rng.normal(size=(10_000, 5))
    labels = np.argmax(honest + rng.gumbel(size=honest.shape), axis=1)
    assert fit_temperature(honest * temperature, labels) == pytest.approx(temperature, rel=0.05)


@pytest.mark.parametrize("count", [3, 98])
def test_making_no_mistake_does_not_earn_certainty(count):
    logits = np.tile([1.0, 0.0], (count, 1))
    temperature = fit_temperature(logits, np.zeros(count, int))
    assert softmax(logits / temperature)[0, 0] == pytest.approx((count + 1) / (count + 2), abs=1e-3)


def test_a_model_that_is_always_wrong_is_left_with_no_confidence():
    logits = np.tile([5.0, 0.0], (20, 1))
    assert softmax(logits / fit_temperature(logits, np.ones(20, int))) == pytest.approx(0.5, abs=0.01)


def test_softmax_does_not_overflow():
    assert softmax(np.array([[1e4, 1e4, -1e4]], np.float32)).tolist() == [[0.5, 0.5, 0]]
