import numpy as np
import pytest
from numpy.testing import assert_allclose

from digitflow.tasks.dataset import Schema
from digitflow.tasks.read import Data
from digitflow.tasks.read.loose import Images, Photo, Unusable, read_loose
from sources import csv, digits, encoded, kaggle_rows, write

IMAGES = digits(5)[0]
SCHEMA = Schema((28, 28, 1), ("3", "7"), (0, 1), (0.1,), (0.3,))


def test_a_bad_row_or_a_vanished_file_stops_nothing(tmp_path):
    rows = kaggle_rows(IMAGES)
    rows[2][7] = ""
    write(tmp_path, {"rows.csv": csv(rows), "a.png": encoded(IMAGES[0])})
    source = {name: tmp_path / name for name in ("a.png", "gone.png", "gone.csv", "rows.csv")}
    items = list(read_loose(source, SCHEMA, Data()))
    assert list(map(type, items)) == [Photo, Unusable, Unusable, Unusable, Images]
    assert [item.message.partition(":")[0] for item in items[1:4]] == [
        "Cannot read gone.png",
        "Cannot read gone.csv",
        "rows.csv line 3",
    ]
    assert_allclose(items[-1].pixels[..., 0], np.delete(IMAGES, 1, axis=0) / 255, rtol=1e-6)


@pytest.mark.parametrize("label", [None, "Ziffer"])
def test_labels_are_ignored_however_many_columns_could_hold_them(tmp_path, label):
    header, *rows = kaggle_rows(IMAGES)
    table = [["fine_label", "coarse_label", *header], *([7, 3, *row] for row in rows)]
    [item] = read_loose(
        {"a.csv": write(tmp_path, {"a.csv": csv(table)}) / "a.csv"}, SCHEMA, Data(label=label)
    )
    assert_allclose(item.pixels[..., 0], IMAGES / 255, rtol=1e-6)


def test_an_unreadable_table_among_others_is_named(tmp_path):
    text = csv(kaggle_rows(IMAGES))
    files = {"a.csv": text, "b.csv": text.encode("utf-16"), "paper.pdf": b"%PDF\0"}
    write(tmp_path, files)
    refusal, images = read_loose({name: tmp_path / name for name in files}, SCHEMA, Data())
    assert refusal.message.startswith("Cannot read b.csv")
    assert len(images.pixels) == 5
