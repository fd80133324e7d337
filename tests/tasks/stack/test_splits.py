import numpy as np
import pytest
from numpy.testing import assert_array_equal

from digitflow.tasks.errors import DigitflowError
from digitflow.tasks.stack.splits import LEFT_OUT, TEST, TRAIN, UNLABELLED, VALID, divide

HASHES = np.random.default_rng(0).integers(0, 2**64, 6000, np.uint64)
LABELS = np.arange(6000) % 3


def divided(labels=LABELS, hashes=HASHES, splits=None, tuning=False):
    splits = np.full(len(labels), TRAIN) if splits is None else np.array(splits)
    return divide(splits, np.array(labels), np.array(hashes[: len(labels)], np.uint64), "abc", tuning)


@pytest.mark.parametrize("others, scored", [([VALID, TEST], "test"), ([VALID, UNLABELLED], "valid")])
def test_the_sources_own_splits_are_kept(others, scored):
    splits = [TRAIN] * 30 + others * 3
    division = divided(LABELS[:36], splits=splits)
    assert (division.scored, division.splits.tolist()) == (scored, splits)


def test_about_a_tenth_of_each_class_is_held_out():
    division = divided()
    assert division.scored == "valid"
    assert np.bincount(LABELS[division.splits == VALID]) == pytest.approx([200] * 3, abs=35)


def test_the_order_of_the_images_does_not_matter():
    order = np.random.default_rng(1).permutation(6000)
    assert_array_equal(divided(LABELS[order], HASHES[order]).splits, divided().splits[order])


@pytest.mark.parametrize("count", [300, 1000, 5999])
def test_adding_images_leaves_the_old_ones_on_their_side(count):
    assert_array_equal(divided(LABELS[:count]).splits, divided().splits[:count])


@pytest.mark.parametrize("count", [12, 3000])
def test_identical_images_stay_together_even_under_two_labels(count):
    labels = np.concatenate([LABELS[:count], LABELS[:count], LABELS[1 : count + 1]])
    copies = divided(labels, np.tile(HASHES[:count], 3)).splits.reshape(3, count)
    assert (copies == copies[0]).all()
    assert set(copies[0]) == {TRAIN, VALID}


def test_tiny_classes_give_more_than_a_tenth_but_are_never_emptied():
    labels = np.array([0] + [1] * 2 + [2] * 15)
    for hashes in (np.arange(18), 2**63 + np.arange(18, dtype=np.uint64)):
        division = divided(labels, hashes)
        held = np.bincount(labels[division.splits == VALID]).tolist()
        assert held[:2] == [0, 1]
        assert 3 <= held[2] <= 7
        assert "There is no accuracy for class a, of which no image is scored." in division.notes


def test_a_training_image_that_is_also_scored_is_dropped_from_training():
    division = divided([0, 1, 2, 2, 0, 2], [1, 2, 3, 3, 4, 3], [TRAIN] * 4 + [TEST] * 2)
    assert division.splits.tolist() == [TRAIN, TRAIN, LEFT_OUT, LEFT_OUT, TEST, TEST]
    assert division.notes[:2] == [
        "2 training images also occur in test, and were dropped from training.",
        "No training image is left of class c, which no model can predict.",
    ]


def test_a_test_set_that_copies_train_is_refused():
    with pytest.raises(DigitflowError, match="Fewer than two classes are left to train on"):
        divided([0, 1, 2] * 2, [1, 2, 3] * 2, [TRAIN] * 3 + [TEST] * 3)


def test_splits_that_name_their_classes_differently_are_refused():
    with pytest.raises(DigitflowError, match="no class in common: train has a and b, and test has c"):
        divided([0, 1, 2], splits=[TRAIN, TRAIN, TEST])


def test_one_image_a_class_cannot_be_scored():
    with pytest.raises(DigitflowError, match="No image can be held out"):
        divided([0, 1, 2])


@pytest.mark.parametrize("splits", [None, [TRAIN] * 5000 + [TEST] * 1000])
def test_tuning_never_sees_the_scored_split(splits):
    usual, tuning = divided(splits=splits).splits, divided(splits=splits, tuning=True).splits
    assert_array_equal(tuning == LEFT_OUT, usual != TRAIN)
    assert (tuning == VALID).sum() == pytest.approx((usual == TRAIN).sum() / 10, rel=0.15)
