"""Any dataset, written in any format, reads back equal."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.ndimage import uniform_filter

from digitflow.tasks.errors import DigitflowError
from sources import csv, digits, encoded, gzipped, idx, kaggle_rows, npz, parquet, read, tarred, zipped

NAMES = [["0", "1", "2"], ["1", "2", "10", "40"], ["cat", "Dog", "sea lion"], ["é", "猫", "-1", "007"]]


def dataset(seed):
    chance = np.random.default_rng(seed)
    height, width = chance.integers(4, 13, 2)
    names, splits = NAMES[seed % len(NAMES)], {}
    for split in ["train", "valid", "test"][: chance.integers(1, 4)]:
        count = chance.integers(len(names), 25)
        images = chance.integers(0, 256, (count, height, width, 3 if seed % 3 == 0 else 1), np.uint8)
        splits[split] = (
            uniform_filter(images, (1, 2, 2, 1)),
            [names[row % len(names)] for row in range(count)],
        )
    return splits


def as_idx(split, images, labels):
    return {f"{split}-images-idx4-ubyte.gz": gzipped(idx(images)), f"{split}-labels.npz": npz(arr_0=labels)}


def as_npz(split, images, labels):
    return {f"{split}.npz": npz(images=images, labels=labels)}


def as_csv(split, images, labels):
    return {f"{split}.csv": csv(kaggle_rows(images, labels))}


def as_spreadsheet(split, images, labels):
    frame = pd.DataFrame(images.reshape(len(images), -1).astype(float)).assign(Class=labels)
    return {f"{split}.csv": "\ufeff" + frame.to_csv(sep=";", decimal=",", lineterminator="\r\n")}


def as_lists(split, images, labels):
    return {f"{split}.parquet": parquet(pa.table({"image": images.tolist(), "label": labels}))}


def as_encoded(split, images, labels):
    pictures = [{"bytes": encoded(image.squeeze())} for image in images]
    return {f"{split}.parquet": parquet(pa.table({"image": pictures, "label": labels}))}


def as_folders(split, images, labels):
    return {f"{split}/{label}/{row}.png": encoded(images[row].squeeze()) for row, label in enumerate(labels)}


def as_listed(split, images, labels):
    files = {f"{split}/{row}.bmp": encoded(image.squeeze(), "BMP") for row, image in enumerate(images)}
    return files | {
        f"{split}.csv": csv([["file", "label"], *([f"{r}.bmp", c] for r, c in enumerate(labels))])
    }


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    "write", [as_idx, as_npz, as_csv, as_spreadsheet, as_lists, as_encoded, as_folders, as_listed]
)
def test_any_dataset_in_any_format_reads_back_equal(tmp_path, write, seed):
    splits, files = dataset(seed), {}
    for split, (images, labels) in splits.items():
        files |= write(split, images, labels)
    files = [files, {"a.zip": zipped(files)}, {"a.tgz": tarred(files)}][seed // 4]
    shape = splits["train"][0].shape[1:]
    got = read(tmp_path, files, shape=shape if write in (as_csv, as_spreadsheet) else None)
    assert got.pixels.shape[1:3] == shape[:2]
    assert sorted(
        zip(got.facts["split"], got.facts["label"], (each.tobytes() for each in got.pixels), strict=True)
    ) == sorted(
        (split, label, image.tobytes())
        for split, (images, labels) in splits.items()
        for image, label in zip(images, labels, strict=True)
    )


def test_an_image_has_one_hash_whatever_holds_it(tmp_path):
    images, labels = digits(12)
    forms = [images, images.astype(np.float64), np.stack([images] * 3, -1)]
    hashes = [read(tmp_path, as_npz("train", each, labels)).facts["hash"] for each in forms]
    assert hashes[0] == hashes[1] == hashes[2]
    assert len(set(hashes[0])) == 12


def test_the_limit_on_size_holds_for_decoded_pictures(tmp_path):
    with pytest.raises(DigitflowError, match=r"The images fill more than .*data\.size"):
        read(tmp_path, as_folders("train", *digits(12)), size=128, max_gigabytes=0.0001)


def test_a_source_with_no_images_says_what_can_be_read(tmp_path):
    with pytest.raises(DigitflowError, match=r"(?s)Found no images in iris\.csv.*reads pictures, IDX"):
        read(tmp_path, {"iris.csv": csv([[5.1, 3.5, 1.4, 0.2, "setosa"]] * 9)})
