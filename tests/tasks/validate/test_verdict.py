import json

import numpy as np
import pandas as pd
import pytest

from digitflow.tasks.errors import DigitflowError, RejectedError
from sources import class_folders, csv, digits, encoded, idx, kaggle_rows, npz, prepare

IMAGES, LABELS = digits(40)


def validated(tmp_path, files, settings=None, **data):
    return prepare(tmp_path, files, "validate", settings, **data)


def refusal(tmp_path, files, settings=None, **data):
    with pytest.raises(RejectedError) as caught:
        validated(tmp_path, files, settings, **data)
    return str(caught.value)


def arrays(images=IMAGES, labels=LABELS, **others):
    return {"a.npz": npz(x_train=images, y_train=labels, **others)}


def with_cells(cells):
    """A Kaggle file with other text in some cells, given by line and pixel."""
    rows = kaggle_rows(IMAGES, LABELS)
    for (line, pixel), text in cells.items():
        rows[line - 1][pixel + 1] = text
    return {"train.csv": csv(rows)}


def test_sound_data_passes_a_real_suite(tmp_path):
    got = validated(tmp_path, arrays(labels=np.arange(40) % 2))
    result = got.json("validate/result.json")
    above = next(
        each for each in result["results"] if each["expectation_config"]["kwargs"]["column"] == "max"
    )
    assert result["success"]
    assert above["expectation_config"]["type"] == "expect_column_values_to_be_between"
    assert above["result"]["element_count"] == 40
    assert not got.warnings


def test_pixels_out_of_range_are_named_and_the_result_is_kept(tmp_path):
    assert refusal(tmp_path, with_cells({(7, 311): 300, (31, 12): -1})) == (
        "2 of 40 images have pixels outside 0..255\n"
        "  train.csv line 7, column pixel311: 300\n"
        "  train.csv line 31, column pixel12: -1\n"
        "Correct them, state the true range with --set data.pixel_range=LOW,HIGH, "
        "or set them aside with --set validate.tolerance=0.1"
    )
    (kept,) = tmp_path.glob("*/validate")
    assert not json.loads((kept / "result.json").read_bytes())["success"]
    assert list(pd.read_csv(kept / "bad-images.csv")["origin"]) == ["train.csv line 7", "train.csv line 31"]


def test_a_declared_range_wins_over_the_formats(tmp_path):
    assert "have pixels outside 0..100" in refusal(tmp_path, arrays(), pixel_range=(0, 100))
    got = validated(tmp_path, with_cells({(7, 311): 300}), pixel_range=(0, 300))
    assert got.json("validate/accepted.json")["pixel_range"] == [0, 300]


@pytest.mark.parametrize("kind, expected", [(np.uint8, [0, 255]), (np.int64, [0, 16])])
def test_the_formats_range_wins_over_the_narrowest(tmp_path, kind, expected):
    got = validated(tmp_path, arrays((IMAGES // 16).astype(kind)))
    assert got.json("validate/accepted.json")["pixel_range"] == expected


def test_cells_that_are_not_numbers_are_named(tmp_path):
    message = refusal(tmp_path, with_cells({(3, 5): "", (4, 6): "NaN", (5, 7): "12o", (6, 8): "inf"}))
    assert message.splitlines()[:5] == [
        "4 of 40 images have pixels that are not numbers",
        "  train.csv line 3, column pixel5: empty",
        "  train.csv line 4, column pixel6: NaN",
        "  train.csv line 5, column pixel7: 12o",
        "  train.csv line 6, column pixel8: inf",
    ]


def test_nan_in_an_array_is_named(tmp_path):
    images = IMAGES / 255
    images[9, 1, 2] = np.nan
    assert "a.npz/x_train[9], pixel 30: empty or NaN" in refusal(tmp_path, arrays(images))


def test_ragged_rows_and_missing_labels_are_named(tmp_path):
    rows = kaggle_rows(IMAGES, LABELS)
    rows[4], rows[9][0], rows[40] = [*rows[4], 0], "", rows[40][:300]
    assert refusal(tmp_path, {"a.csv": csv(rows)}).splitlines()[:5] == [
        "2 of 40 images are in rows of the wrong length",
        "  a.csv line 5 has 786 fields, the others 785",
        "  a.csv line 41 has 300 fields, the others 785",
        "1 of 40 images have no label",
        "  a.csv line 10",
    ]


def test_an_unreadable_picture_is_named(tmp_path):
    files = class_folders(IMAGES, LABELS) | {"3/cut.png": encoded(IMAGES[0])[:99]}
    assert "3/cut.png: the picture is damaged or cut short" in refusal(tmp_path, files)


def test_a_label_without_its_picture_and_a_picture_without_its_label_are_named(tmp_path):
    files = {f"{row}.png": encoded(IMAGES[row]) for row in range(20)}
    files["labels.csv"] = csv([f"{row}.png", LABELS[row]] for row in range(1, 21))
    message = refusal(tmp_path, files)
    assert "have no label\n  0.png" in message
    assert "20.png: it has a label, but there is no such picture" in message


@pytest.mark.parametrize("count", [39, 41])
def test_counts_that_differ_fail_whatever_the_tolerance(tmp_path, count):
    files = {"images-idx3-ubyte": idx(IMAGES), "labels-idx1-ubyte": idx(digits(count)[1])}
    message = refusal(tmp_path, files, {"validate.tolerance": 0.5})
    assert f"images-idx3-ubyte has 40 images, but labels-idx1-ubyte has {count} labels" in message


@pytest.mark.parametrize(
    "test, extent", [(IMAGES / 255, "0..1"), (IMAGES * 257.0, "0..65535")], ids=["1", "65535"]
)
def test_splits_on_different_scales(tmp_path, test, extent):
    message = refusal(tmp_path, arrays(x_test=test, y_test=LABELS))
    assert f"different scales\n  a.npz/x_train: 0..255\n  a.npz/x_test: {extent}\n" in message


def test_splits_of_different_sizes(tmp_path):
    message = refusal(tmp_path, arrays(x_test=IMAGES[:, 4:, 4:], y_test=LABELS))
    assert "a.npz/x_train: 28×28\n  a.npz/x_test: 24×24" in message


def test_data_divided_by_255_twice(tmp_path):
    assert "0..0.00392157 of 0..1, as if they were divided by 255 twice" in refusal(
        tmp_path, arrays(IMAGES / 255**2)
    )


def test_some_rows_divided_by_255_among_others_that_are_not(tmp_path):
    message = refusal(tmp_path, arrays(np.concatenate([IMAGES[:25], IMAGES[25:] / 255])))
    assert message.startswith("15 of 40 images are on another scale")
    assert "a.npz/x_train[25]: 0..1\n" in message


def test_labels_that_differ_only_in_spelling_are_reported(tmp_path):
    labels = np.array(["3", "03", "Cat", "cat", "a", "A", "30", "dog"] * 5)
    assert validated(tmp_path, arrays(labels=labels)).warnings.endswith("classes: 03 and 3; Cat and cat.")


def test_standardised_data_is_told_the_range_to_declare(tmp_path):
    files = arrays((IMAGES / 255 - 0.1307) / 0.3081)
    assert refusal(tmp_path, files).endswith("--set data.pixel_range=-0.43,2.83")
    assert validated(tmp_path, files, pixel_range=(-0.43, 2.83)).json("validate/validation.json")["passed"]


def test_fewer_than_two_classes(tmp_path):
    assert "fewer than two classes: every label is 7" in refusal(tmp_path, arrays(labels=np.full(40, 7)))


def test_one_class_folder_is_fewer_than_two_classes(tmp_path):
    with pytest.raises(DigitflowError, match=r"(?s)7/ has no labels.*fewer than two classes.*class folders"):
        validated(tmp_path, class_folders(IMAGES, [7] * 40))


def test_ids_are_not_taken_for_classes(tmp_path):
    assert "40 images have 40 different labels" in refusal(tmp_path, arrays(labels=np.arange(40)))


def test_the_tolerance_sets_bad_images_aside_and_lists_them(tmp_path):
    files = with_cells({(7, 311): 300, (31, 12): ""})
    assert refusal(tmp_path, files, {"validate.tolerance": 0.049})
    got = validated(tmp_path, files, {"validate.tolerance": 0.05})
    assert np.flatnonzero(~np.load(got.root / "validate/accepted.npy")).tolist() == [5, 29]
    assert "2 bad images were set aside: train.csv line 7 and train.csv line 31." in got.warnings
    problems = pd.read_csv(got.root / "validate/set-aside.csv")["problem"]
    assert list(problems) == ["column pixel311: 300", "column pixel12: empty"]


def test_findings_are_reported_and_the_run_goes_on(tmp_path):
    images, labels = IMAGES.copy(), np.array(["a"] * 28 + ["b"] * 8 + ["=c"] * 4)
    images[1], images[36], images[3], images[4] = images[0], images[2], 0, 255 - images[4]
    got = validated(tmp_path, arrays(images, labels, x_test=images[[5, 30]], y_test=labels[[5, 30]]))
    assert got.warnings.replace("a.npz/", "").splitlines() == [
        "2 images are duplicates within a split, such as x_train[0] (a) and x_train[1] (a).",
        "1 image has conflicting labels, such as x_train[2] (a) and x_train[36] (=c).",
        "The splits overlap: 2 images occur in more than one, such as x_train[5] (a) and x_test[0] (a).",
        "1 image looks blank: x_train[3].",
        "1 image looks inverted: x_train[4].",
        "The classes are imbalanced: in train, a has 28 images and =c has 4.",
        "Class =c is missing from test.",
    ]
    assert list(pd.read_csv(got.root / "validate/conflicting-labels.csv")["label"]) == ["a", "'=c"]


def test_a_class_that_the_data_lacks_cannot_be_chosen(tmp_path):
    with pytest.raises(DigitflowError, match="--classes names 11, but no image has that label"):
        validated(tmp_path, arrays(), {"classes": ["3", "11"]})


def suite(tmp_path, kind, **arguments):
    path = tmp_path / "suite.json"
    path.write_text(json.dumps({"name": "mine", "expectations": [{"type": kind, "kwargs": arguments}]}))
    return {"validate.suite": path}


def test_a_users_suite_fails_images_or_sets_them_aside(tmp_path):
    means = IMAGES.mean(axis=(1, 2))
    own = suite(tmp_path, "expect_column_values_to_be_between", column="mean", max_value=means.max() - 0.01)
    assert f"x_train[{means.argmax()}], mean: {means.max():.2f}"[:-1] in refusal(tmp_path, arrays(), own)
    got = validated(tmp_path, arrays(), own | {"validate.tolerance": 0.1})
    assert np.flatnonzero(~np.load(got.root / "validate/accepted.npy")).tolist() == [means.argmax()]


def test_a_users_suite_over_the_whole_set(tmp_path):
    own = suite(tmp_path, "expect_table_row_count_to_be_between", min_value=1000)
    assert refusal(tmp_path, arrays(), own).endswith("it found 40")


def test_a_users_suite_on_an_unknown_column_is_told_the_columns(tmp_path):
    own = suite(tmp_path, "expect_column_values_to_not_be_null", column="brightness")
    assert "the columns are origin, " in refusal(tmp_path, arrays(), own)


def test_a_file_that_is_no_suite(tmp_path):
    with pytest.raises(DigitflowError, match="is not a Great Expectations suite"):
        validated(tmp_path, arrays(), suite(tmp_path, "expect_miracles"))
