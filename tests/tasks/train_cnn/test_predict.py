import numpy as np
import pytest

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
