import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sources import class_folders, csv, digits, encoded, kaggle_rows, npz, prepare, zipped

IMAGES, LABELS = digits(60)


def with_test(images, labels, test_images=None):
    test_images = images[40:] if test_images is None else test_images
    return {"a.npz": npz(x_train=images[:40], y_train=labels[:40], x_test=test_images, y_test=labels[40:])}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "images, white", [(IMAGES, 255), ((IMAGES / 255).astype("f4"), 1)], ids=["8-bit", "float"]
)
def test_tensors_and_parquet_hold_the_images_as_they_were(tmp_path, images, white):
    got = prepare(tmp_path, with_test(images, LABELS))
    test, table = got.split("test"), pd.read_parquet(got.root / "stack/test.parquet")
    assert (test.images.dtype, got.schema.pixel_range) == (images.dtype, (0, white))
    assert_array_equal(test.images[..., 0], images[40:])
    assert_array_equal(test.labels, LABELS[40:])
    assert_array_equal(np.stack(table["pixels"]), images[40:].reshape(20, -1))
    assert_array_equal(table["label"], LABELS[40:].astype(str))
    assert got.summary["counts"] == {"train": 40, "valid": 0, "test": 20, "unlabelled": 0}


def test_scaling_is_fitted_on_training_images_alone(tmp_path):
    schema = prepare(tmp_path, with_test(IMAGES, LABELS, 255 - IMAGES[40:])).schema
    assert schema.mean == pytest.approx([IMAGES[:40].mean() / 255])
    assert schema.std == pytest.approx([IMAGES[:40].std() / 255])


def test_a_test_image_is_kept_out_of_training_even_in_another_format(tmp_path):
    files = class_folders(IMAGES[:40], LABELS[:40] % 2, "train/") | class_folders(
        IMAGES[40:], LABELS[40:] % 2, "test/"
    )
    got = prepare(tmp_path, files | {"train/0/copy.bmp": encoded(np.dstack([IMAGES[50]] * 3), "BMP")})
    assert {image.tobytes() for image in got.split("train").images} == {
        each.tobytes() for each in IMAGES[:40]
    }
    assert got.summary["notes"] == ["1 training image also occurs in test, and was dropped from training."]


def test_the_held_out_images_depend_on_neither_format_nor_order_nor_seed(tmp_path):
    table = prepare(tmp_path, {"a.csv": csv(kaggle_rows(IMAGES[::-1], LABELS[::-1]))}, settings={"seed": 5})
    folders = prepare(tmp_path, class_folders(IMAGES, LABELS))
    held = [{image.tobytes() for image in got.split("valid").images} for got in (table, folders)]
    assert held[0] == held[1]
    assert len(held[0]) >= 10


def test_classes_keep_their_names_in_natural_order(tmp_path):
    names = ["-1", "2", "10", "<b>", "class 2", "class 10", "Zoë"]
    labels = [names[row % 7] for row in range(60)]
    got = prepare(tmp_path, {"a.zip": zipped(class_folders(IMAGES, labels))})
    origins = pd.read_parquet(got.root / "stack/origins.parquet").query("split == 'train'")["origin"]
    assert list(got.schema.classes) == names
    assert [names[label] for label in got.split("train").labels] == [each.split("/")[0] for each in origins]


def test_chosen_classes_alone_go_on(tmp_path):
    got = prepare(tmp_path, with_test(IMAGES, LABELS), settings={"classes": ["7", "3"]})
    assert got.schema.classes == ("3", "7")
    assert_array_equal(got.split("train").images[..., 0], IMAGES[:40][np.isin(LABELS[:40], (3, 7))])


@pytest.mark.parametrize("colour, channels", [(None, 3), ("grey", 1)])
def test_one_picture_in_colour_makes_the_set_colour(tmp_path, colour, channels):
    red = encoded(np.dstack([IMAGES[0], 0 * IMAGES[0], 0 * IMAGES[0]]))
    got = prepare(tmp_path, class_folders(IMAGES, LABELS) | {"9/red.png": red}, colour=colour)
    assert got.schema.shape == got.split("train").images.shape[1:] == (28, 28, channels)


def test_a_submission_keeps_its_ids_when_a_test_row_is_set_aside(tmp_path):
    test = kaggle_rows(IMAGES[56:])
    test[2][0] = 999
    files = {"train.csv": csv(kaggle_rows(IMAGES[:56], LABELS[:56])), "test.csv": csv(test)}
    got = prepare(tmp_path, files, settings={"validate.tolerance": 0.1})
    assert got.json("stack/submission.json") == {
        "header": ["ImageId", "Label"],
        "ids": ["1", "3", "4"],
        "rows": [0, 1, 2],
    }
    assert_array_equal(got.split("unlabelled").images[..., 0], IMAGES[[56, 58, 59]])


def test_every_stage_writes_the_same_bytes_again_and_leaves_the_source_alone(tmp_path):
    files = {"a.zip": zipped(class_folders(IMAGES, LABELS))}
    first, second = (prepare(tmp_path, files).root for _ in range(2))
    for stage in ("untar", "read", "validate", "stack"):
        assert contents(first / stage) == contents(second / stage)
    assert contents(first / "source") == files
