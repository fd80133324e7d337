import numpy as np
import pytest

import mnist
import stacked
from digitflow.tasks.calibration import softmax
from digitflow.tasks.means import fit, predict
from digitflow.tasks.model import load_model


def fitted(folder, images, labels, **options):
    stack = stacked.write(folder / "stack", train=(images, np.array(labels)), **options)
    return stacked.compute(fit.run, folder / "means", stack=stack)


def test_each_class_is_averaged_on_the_unit_scale(tmp_path):
    images = np.array([[[0, 4]], [[16, 16]], [[8, 4]]], np.uint8)
    weights = load_model(fitted(tmp_path, images, [0, 1, 0], pixel_range=(0, 16))).weights
    assert weights["means"].reshape(2, 2).tolist() == [[0.25, 0.25], [1, 1]]
    assert weights["counts"].tolist() == [2, 1]


def test_the_two_distances_can_disagree(tmp_path):
    one_far_pixel, all_a_little_off = [[200, 0, 0, 0]], [[60, 60, 60, 60]]
    scorers = predict.load(fitted(tmp_path, np.array([one_far_pixel, all_a_little_off], np.uint8), [0, 1]))
    black = np.zeros((1, 1, 4, 1), np.uint8)
    assert {name: score(black).argmax() for name, score in scorers.items()} == {"means_l1": 0, "means_l2": 1}


def test_a_class_with_no_training_image_is_never_named(tmp_path):
    images = np.array([[[200, 255]], [[255, 200]]], np.uint8)
    for score in predict.load(fitted(tmp_path, images, [0, 2])).values():
        assert softmax(score(np.zeros((1, 1, 2, 1), np.uint8)))[0] == pytest.approx([0.5, 0, 0.5])


@pytest.mark.parametrize("count", [60, 3000])
def test_confidence_matches_accuracy_on_unseen_images(tmp_path, count):
    images, labels = mnist.load()
    for score in predict.load(fitted(tmp_path, images[:count], labels[:count])).values():
        scores = softmax(score(images[-3000:, :, :, None]))
        accuracy = np.mean(scores.argmax(axis=1) == labels[-3000:])
        assert scores.max(axis=1).mean() == pytest.approx(accuracy, abs=0.1)
