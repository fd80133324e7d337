import pytest

from digitflow.flows.comparison import contest, differing_settings
from digitflow.flows.results import Results
from digitflow.tasks.store.folder import Store
from recorded import answers, record


@pytest.fixture
def results(tmp_path):
    store = Store(tmp_path)
    return lambda *arguments, **options: Results(store, record(store, *arguments, **options))


def test_images_are_paired_by_hash_and_labels_by_name(results):
    first = results("a", answers(range(10), wrong=[0, 4, 5, 6]))
    second = results("b", answers(range(20, 1, -1), wrong=[6, 7, 20]), classes=("0", "7", "3"))
    result = contest(first, second, "cnn")
    assert (result.shared, result.relabelled, result.accuracies) == (8, 0, (5 / 8, 6 / 8))
    assert (result.paired.only_a, result.paired.only_b) == (1, 2)


def test_copies_of_an_image_are_paired_one_to_one(results):
    assert (
        contest(results("a", answers([1, 1, 1, 2])), results("b", answers([1, 1, 2, 2])), "cnn").shared == 3
    )


def test_a_corrected_label_favours_neither_run(results):
    first = results("a", [*answers(range(5)), ("seven", "3", "7")])
    second = results("b", [*answers(range(5)), ("seven", "7", "7")])
    result = contest(first, second, "cnn")
    assert (result.shared, result.relabelled, result.accuracies) == (5, 1, (1, 1))


def test_runs_with_no_image_in_common_are_not_told_apart(results):
    result = contest(results("a", answers([1])), results("b", answers([2], wrong=[2])), "cnn")
    assert (result.shared, result.accuracies, result.paired.significant) == (0, None, False)


def test_only_the_settings_that_differ_are_listed(results):
    first = results("a", answers([1]), settings={"seed": 0, "cnn.epochs": 4})
    second = results("b", answers([1]), settings={"seed": 0, "cnn.epochs": 3, "added": [1]})
    assert differing_settings([first.run, second.run]) == {"cnn.epochs": [4, 3], "added": [None, [1]]}
