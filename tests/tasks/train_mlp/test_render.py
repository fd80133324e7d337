import json

import numpy as np
import pytest
from PIL import Image

import mnist
import stacked
from digitflow.flows.settings import Settings
from digitflow.tasks.train_mlp import fit, render


def test_a_vote_needs_both_a_weight_and_a_difference_in_activity():
    # The units: for class 0, against it, dead, always on, and active where it harms the class.
    outgoing = np.array([2.0, -1, 5, 5, 1])
    activity = np.array([[3.0, 0, 0, 4, 0], [1, 2, 0, 4, 3]])
    assert render.votes(np.stack([outgoing, -outgoing]), activity)[0].tolist() == [4, -2, 0, 0, 0]


def test_neighbour_correlation_tells_noise_from_shapes():
    noise = np.random.default_rng(0).normal(size=(100, 28, 28, 1))
    assert render.neighbour_correlation(noise) == pytest.approx(0, abs=0.01)
    assert render.neighbour_correlation(mnist.load()[0][:100, ..., None].astype(float)) > 0.75
    assert render.neighbour_correlation(np.ones((3, 1, 1, 1))) == 0


def test_the_classic_preset_shows_the_noise_and_the_shapes_that_it_hides(tmp_path):
    # All of MNIST and the whole recipe, since it is long training that can turn the shapes to noise too.
    stack = stacked.write(tmp_path / "stack", train=mnist.load())
    settings = Settings(preset="classic").resolved()
    model = stacked.compute(fit.run, tmp_path / "model", settings=settings, stack=stack)
    out = stacked.compute(render.run, tmp_path / "figures", stack=stack, model=model)

    raw, learned, *_ = json.loads((out / "figures.json").read_bytes())
    assert "noise is the random start" in raw["caption"] and "the noise hides" in learned["caption"]
    assert _smoothness(out / raw["file"]) < 0.2 < 0.7 < _smoothness(out / learned["file"])


def _smoothness(path):
    """Of the first tile as it was drawn, from blue to orange."""
    with Image.open(path) as sheet:
        tile = np.asarray(sheet.crop((0, 0, 90, 90)).resize((28, 28), Image.Resampling.NEAREST), float)
    return render.neighbour_correlation((tile[..., 0] - tile[..., 2])[None])
