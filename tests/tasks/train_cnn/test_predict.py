import numpy as np
import pytest
import torch

import mnist
import networks
from digitflow.tasks.train_cnn import predict

IMAGES = mnist.load()[0][-150:, ..., None]


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cnn")
    return networks.train("cnn", networks.digits(folder / "stack", 100), folder / "out")


def test_an_images_answer_does_not_depend_on_its_company(job):
    together = networks.logits("cnn", job, IMAGES)
    assert np.array_equal(networks.logits("cnn", job, IMAGES[70:71]), together[70:71])
    assert networks.logits("cnn", job, IMAGES[:0]).shape == (0, 10)


def test_there_is_a_map_for_each_filter(job):
    first, second = predict.feature_maps(job.out, IMAGES[:2])
    filters = predict.first_filters(job.out)
    assert first.shape[:2] == (2, len(filters)) and filters.shape[3] == 1
    assert second.shape[2] < first.shape[2] and second.max() > second.min() == 0


def test_an_ensemble_averages_networks_that_no_other_seed_shares(tmp_path):
    stack = networks.digits(tmp_path / "stack", 2000)
    first, second = (
        predict.network(
            networks.train("cnn", stack, tmp_path / str(seed), seed=seed, members=2, epochs=0.02).out
        )
        for seed in (0, 1)
    )
    images = torch.tensor(IMAGES).float()
    answers = [member(images) for member in (*first, *second)]
    assert len(torch.stack(answers).unique(dim=0)) == 4
    torch.testing.assert_close(first(images), (answers[0] + answers[1]) / 2)
