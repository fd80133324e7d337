import json

import numpy as np
import pyarrow.parquet as pq
import pytest

import stacked
from digitflow.tasks.errors import DigitflowError
from digitflow.tasks.evaluate import score
from digitflow.tasks.statistics import wilson_interval


def reads_the_pixel(images):
    """Gives 80% to the class whose number is the image's only pixel."""
    return np.log(0.1 + 0.7 * (images.reshape(-1, 1) == np.arange(3)))


def split(predicted, labels):
    return np.array(predicted, np.uint8).reshape(-1, 1, 1), np.array(labels)


def evaluated(folder, scorer=reads_the_pixel, **splits):
    stack = stacked.write(folder / "stack", ("a", "b", "c"), train=split([0, 1, 2], [0, 1, 2]), **splits)
    return stacked.compute(score.run, folder / "out", lambda _: {"toy": scorer}, stack=stack, model=folder)


def test_the_metrics_of_four_answers(tmp_path):
    folder = evaluated(tmp_path, test=split([0, 0, 1, 1], [0, 0, 0, 1]))
    metrics = json.loads((folder / "metrics.json").read_bytes())["toy"]
    assert (metrics["accuracy"], metrics["train_accuracy"], metrics["count"]) == (0.75, 1, 4)
    assert metrics["interval"] == list(wilson_interval(3, 4))
    assert metrics["confusion"] == [[2, 1, 0], [0, 1, 0], [0, 0, 0]]
    assert metrics["per_class"] == {"a": 2 / 3, "b": 1, "c": None}
    assert metrics["precision"] == {"a": 1, "b": 0.5, "c": None}
    assert metrics["balanced_accuracy"] == pytest.approx(5 / 6)
    assert metrics["calibration"]["ece"] == pytest.approx(0.05, abs=1e-6)


def test_every_image_gets_its_row_however_many_blocks_it_takes(tmp_path):
    predicted, labels = np.random.default_rng(0).integers(3, size=(2, 9000))
    table = pq.read_table(evaluated(tmp_path, test=split(predicted, labels)) / "toy.scored.parquet")
    assert table["hash"].to_pylist() == [f"test{index}" for index in range(9000)]
    assert table["predicted"].to_pylist() == predicted.tolist()
    assert np.allclose(table["label_probability"], np.where(predicted == labels, 0.8, 0.1))


def test_unlabelled_images_are_predicted_but_not_scored(tmp_path):
    folder = evaluated(tmp_path, scored="valid", valid=split([1], [1]), unlabelled=split([2, 0], [-1, -1]))
    table = pq.read_table(folder / "toy.unlabelled.parquet").to_pydict()
    assert (table["predicted"], table["label_probability"]) == ([2, 0], [None, None])
    assert json.loads((folder / "metrics.json").read_bytes())["toy"]["count"] == 1


def test_scores_that_are_not_numbers_fail_the_stage(tmp_path):
    with pytest.raises(DigitflowError, match="not all numbers"):
        evaluated(tmp_path, lambda images: reads_the_pixel(images) * np.nan, test=split([0], [0]))
