import numpy as np
import pytest
from safetensors.numpy import load_file

import mnist
import networks
from digitflow.tasks.model import load_model
from digitflow.tasks.train_mlp.render import neighbour_correlation


def smoothness(weights):
    return neighbour_correlation(weights["hidden.weight"].reshape(100, 28, 28, 1))


def test_the_standard_weights_are_strokes_that_grew_from_noise(tmp_path):
    job = networks.train("mlp", networks.digits(tmp_path / "stack", 10_000), tmp_path / "out", "standard")
    assert networks.accuracy("mlp", job) > 0.97
    assert smoothness(load_model(job.out).weights) > 0.6
    assert abs(smoothness(load_file(job.out / "initial.safetensors"))) < 0.02


def test_the_classic_perceptron_is_linear_and_starts_from_a_unit_normal(tmp_path):
    job = networks.train("mlp", networks.digits(tmp_path / "stack", 2000), tmp_path / "out", "classic")
    assert load_file(job.out / "initial.safetensors")["hidden.weight"].std() == pytest.approx(1, abs=0.01)
    one, other = mnist.load()[0][:2].astype(np.float32)
    first, second, between = networks.logits("mlp", job, np.stack([one, other, (one + other) / 2]))
    assert between == pytest.approx((first + second) / 2, abs=1e-3)
    assert networks.accuracy("mlp", job) > 0.8
