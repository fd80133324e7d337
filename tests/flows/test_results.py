import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader

from digitflow.flows.results import Results
from digitflow.tasks.errors import DigitflowError, UsageError
from digitflow.tasks.training.layers import Standardise

MODELS = ("means_l1", "means_l2", "pca", "mlp", "cnn")


@pytest.fixture(scope="module")
def results(finished):
    return Results.open(store=finished.store)


def test_metrics_are_those_that_the_run_printed(results, finished):
    assert results.classes == ["3", "5", "7"]
    assert {name: each["accuracy"] for name, each in results.metrics.items()} == {
        name: finished.result["models"][name]["accuracy"] for name in MODELS
    }


def test_tensors_and_the_dataset_hold_the_same_images(results, finished):
    images, labels = results.tensors()
    assert images.shape == (finished.result["dataset"]["counts"]["train"], 1, 28, 28)
    assert (images.dtype, images.min(), images.max()) == (torch.float32, 0, 1)
    some, their = next(iter(DataLoader(pickle.loads(pickle.dumps(results.dataset())), batch_size=8)))
    assert torch.equal(some, images[:8]) and torch.equal(their, labels[:8])


@pytest.mark.parametrize("model", MODELS)
def test_a_model_gives_the_recorded_scores_for_the_tensors(results, model):
    scores = results.model(model).probabilities(results.tensors("scored")[0])
    assert np.allclose(scores, results.predictions(model)["scores"].to_pylist(), atol=1e-5)


@pytest.mark.parametrize("model", ["mlp", "cnn"])
def test_a_network_is_a_torch_module_that_gives_them_too(results, model):
    scores = results.network(model)(results.tensors("scored")[0]).softmax(dim=1)
    assert np.allclose(scores, results.predictions(model)["scores"].to_pylist(), atol=1e-5)


def test_a_wrong_name_gets_the_nearest_one(results):
    with pytest.raises(UsageError, match="Did you mean cnn"):
        results.model("cn")
    with pytest.raises(UsageError, match="Did you mean train"):
        results.tensors("training")


def test_models_outlive_the_cache_and_the_images_say_that_they_are_gone(copied, finished):
    shutil.rmtree(copied.store / Path(finished.result["stages"]["stack"]["dir"]).relative_to(finished.store))
    results = Results.open(store=copied.store)
    assert results.model("pca").classes == ["3", "5", "7"]
    with pytest.raises(DigitflowError, match="no longer in the cache"):
        results.tensors()


def test_weights_are_not_used_with_code_that_has_changed_their_meaning(results, monkeypatch):
    forward = Standardise.forward
    monkeypatch.setattr(Standardise, "forward", lambda self, images: forward(self, images.flip(1)))
    for load in (results.model, results.network):
        with pytest.raises(DigitflowError, match="another version of digitflow"):
            load("cnn")
