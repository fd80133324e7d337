import numpy as np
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
