import unicodedata
from collections import Counter

import numpy as np
import pytest

from digitflow.tasks.errors import DigitflowError
from sources import class_folders, csv, digits, encoded, read, tarred, zipped

IMAGES, LABELS = digits(30)
PICTURES = list(map(encoded, IMAGES))


def places(tmp_path, folders, **data):
    """Puts three pictures in each folder, and counts the images of each split and label."""
    files = {f"{folder}/{row}.png".lstrip("/"): PICTURES[row] for folder in folders for row in range(3)}
    facts = read(tmp_path, files, **data).facts
    counts = Counter(zip(facts["split"], facts["label"], strict=True))
    return {f"{split} {label}": count for (split, label), count in counts.items()}


def labels_by_name(got):
    return dict(zip(got.facts["origin"], got.facts["label"], strict=True))


@pytest.mark.parametrize(
    "pack", [dict, lambda files: {"a.zip": zipped(files)}, lambda files: {"a.tgz": tarred(files)}]
)
@pytest.mark.parametrize("wrapper", ["", "digits/", "digits/digits/v2/"])
def test_class_folders_bare_or_packed(tmp_path, pack, wrapper):
    order = np.argsort(LABELS, kind="stable")
    read(tmp_path, pack(class_folders(IMAGES, LABELS, wrapper))).assert_holds(IMAGES[order], LABELS[order])


@pytest.mark.parametrize(
    "names",
    [("train", "val", "test"), ("Training", "Validation", "Testing"), ("seg_train", "valid", "test_set")],
)
def test_split_folders_in_each_spelling(tmp_path, names):
    found = places(tmp_path, [f"set/{split}/{label}" for split in names for label in "ab"])
    assert found == {f"{split} {label}": 3 for split in ("train", "valid", "test") for label in "ab"}


@pytest.mark.parametrize(
    "folders, expected",
    [
        (["train/a", "train/b"], {"train a": 3, "train b": 3}),
        (["train/a", "train/b", "test"], {"train a": 3, "train b": 3, "unlabelled None": 3}),
        (["train/a", "train/b", "test/images"], {"train a": 3, "train b": 3, "unlabelled None": 3}),
        (["train/a", "train/b", "test/a"], {"train a": 3, "train b": 3, "test a": 3}),
        (["train/train/a", "train/train/b", "test/test/a"], {"train a": 3, "train b": 3, "test a": 3}),
        (["a/train", "a/test", "b/train", "b/test"], {"train a": 3, "train b": 3, "test a": 3, "test b": 3}),
        (["car", "plane", "train"], {"train car": 3, "train plane": 3, "train train": 3}),
        (
            ["train/car", "train/train", "test/car", "test/train"],
            {"train car": 3, "train train": 3, "test car": 3, "test train": 3},
        ),
        (["beaker", "test tube"], {"train beaker": 3, "train test tube": 3}),
        (["2024-05-01/a", "2024-05-01/b", "2024-05-02/b"], {"train a": 3, "train b": 6}),
        (["2024-05-01/a", "2024-05-02/b"], {"train a": 3, "train b": 3}),
        (["batch_1/a", "batch_1/b", "batch_2/a"], {"train a": 6, "train b": 3}),
        (["train/20240501/a", "train/20240502/b", "test/a"], {"train a": 3, "train b": 3, "test a": 3}),
    ],
    ids=str,
)
def test_layouts(tmp_path, folders, expected):
    assert places(tmp_path, folders) == expected


@pytest.mark.parametrize(
    "folders",
    [
        ["animals/cat", "animals/dog", "plants/oak", "plants/fir"],
        ["cat/2024-05-01", "cat/2024-05-02", "dog/2024-05-01", "dog/2024-05-02"],
        ["cat", "dog", "dog/puppies"],
        ["", "cat", "dog"],
    ],
    ids=str,
)
def test_ambiguous_nesting_is_refused(tmp_path, folders):
    with pytest.raises(DigitflowError, match=r"(?s)ambiguous.*data\.class_level"):
        places(tmp_path, folders)


def test_the_class_level_settles_it(tmp_path):
    folders = ["animals/cat", "animals/dog", "plants/oak"]
    assert places(tmp_path, folders, class_level=1) == {"train cat": 3, "train dog": 3, "train oak": 3}
    assert places(tmp_path, folders, class_level=2) == {"train animals": 6, "train plants": 3}


def test_a_folder_of_many_pictures_beside_the_splits_is_refused(tmp_path):
    with pytest.raises(DigitflowError, match=r"(?s)extra beside it.*data\.files"):
        places(tmp_path, ["train/a", "train/b", "test/a", "extra/a"])


def test_a_class_with_the_name_of_a_split_needs_the_class_level(tmp_path):
    with pytest.raises(DigitflowError, match=r"(?s)valid looks like a split.*data\.class_level=1"):
        places(tmp_path, ["valid", "invalid"])
    assert places(tmp_path, ["valid", "invalid"], class_level=1) == {"train valid": 3, "train invalid": 3}


def test_a_stray_picture_is_left_out_and_named(tmp_path):
    got = read(
        tmp_path, class_folders(IMAGES, LABELS) | {"preview.png": PICTURES[0], "README.md": "# Digits"}
    )
    assert len(got.pixels) == 30
    assert "Left out 1 picture with no class: preview.png." in got.understood


def test_an_accent_is_one_class_however_the_system_spells_it(tmp_path):
    files = {f"train/{name}/1.png": PICTURES[0] for name in ("été", "x")}
    files[unicodedata.normalize("NFD", "test/été/1.png")] = PICTURES[1]
    assert sorted(read(tmp_path, {"a.zip": zipped(files)}).facts["label"]) == ["x", "été", "été"]


LISTINGS = {
    "names": lambda rows: csv([["filename", "label"], *([f"{row}.png", label] for row, label in rows)]),
    "no header": lambda rows: csv([f"{row}.png", label] for row, label in rows),
    "no suffix": lambda rows: csv([["id", "breed"], *rows]),
    "label first": lambda rows: csv(
        [["Class", "Path"], *([label, f"images/{row}.png"] for row, label in rows)]
    ),
    "windows": lambda rows: (
        "\ufeff" + csv(([f"C:\\set\\images\\{row}.png", label] for row, label in rows), ";")
    ),
    "more columns": lambda rows: csv(
        [
            ["", "file", "width", "label"],
            *([i, f"{row}.png", 28, label] for i, (row, label) in enumerate(rows)),
        ]
    ),
    "many numbers": lambda rows: csv(
        [
            ["file", "label", *(f"trait{place}" for place in range(16))],
            *([f"{row}.png", label, *range(row, row + 16)] for row, label in rows),
        ]
    ),
    "spaces": lambda rows: csv(([f"images/{row}.png", label] for row, label in rows), " "),
}


@pytest.mark.parametrize("form", LISTINGS)
def test_a_flat_folder_with_a_labels_file(tmp_path, form):
    files = {f"images/{row}.png": picture for row, picture in enumerate(PICTURES)}
    rows = list(enumerate(LABELS))[::-1]
    read(tmp_path, files | {"labels.csv": LISTINGS[form](rows)}).assert_holds(IMAGES, LABELS)


def test_pictures_are_found_by_an_id_that_lost_its_zeros_and_not_by_the_index(tmp_path):
    files = {f"{row:04}.png": picture for row, picture in enumerate(PICTURES)}
    rows = [[place, 29 - place, LABELS[29 - place]] for place in range(30)]
    read(tmp_path, files | {"labels.csv": csv([["", "id", "label"], *rows])}).assert_holds(IMAGES, LABELS)


def test_a_labels_file_that_cannot_be_read_is_named(tmp_path):
    files = {f"{row}.png": picture for row, picture in enumerate(PICTURES)}
    with pytest.raises(DigitflowError, match=r"labels\.csv: it is not UTF-8 text"):
        read(tmp_path, files | {"labels.csv": csv(enumerate(LABELS)).encode("utf-16")})


def test_a_sample_submission_never_labels_the_test_pictures(tmp_path):
    files = {f"{'train' if row < 20 else 'test'}/{row}.png": PICTURES[row] for row in range(30)}
    files["train.csv"] = csv([["id", "label"], *enumerate(LABELS[:20])])
    files["sample_submission.csv"] = csv([["id", "label"], *([row, row % 2] for row in range(29, 19, -1))])
    got = read(tmp_path, files)
    assert got.facts["split"] == ["train"] * 20 + ["unlabelled"] * 10
    assert got.json("read/submission.json")["rows"] == list(range(29, 19, -1))


def test_folder_names_win_over_a_table_that_only_renames_the_classes(tmp_path):
    files = class_folders(IMAGES, LABELS)
    table = csv([["name", "label"], *([name, int(name[0]) + 100] for name in files)])
    assert labels_by_name(read(tmp_path, files | {"labels.csv": table})) == {name: name[0] for name in files}


def test_a_list_of_the_classes_does_not_contradict_numbered_pictures(tmp_path):
    files = class_folders(IMAGES, LABELS)
    got = read(tmp_path, files | {"classes.txt": csv(enumerate("abcdefghij"), " ")})
    assert labels_by_name(got) == {name: name[0] for name in files}


def test_a_table_that_contradicts_the_folders_needs_a_choice(tmp_path):
    files = class_folders(IMAGES, LABELS % 2)
    listed = {name: "abc"[row % 3] for row, name in enumerate(files)}
    files["labels.csv"] = csv([["name", "kind"], *listed.items()])
    with pytest.raises(DigitflowError, match="sort the pictures into different classes"):
        read(tmp_path, files)
    assert labels_by_name(read(tmp_path, files, label="kind")) == listed


@pytest.mark.parametrize(
    "sizes, data, expected",
    [
        ([(28, 28), (28, 28), (40, 30)], {}, "28×28"),
        ([(20, 20), (30, 30), (40, 40)], {}, "30×30"),
        ([(300, 600)] * 3, {}, "32×64"),
        ([(28, 28)] * 3, {"size": 14}, "14×14"),
        ([(28, 28)] * 3, {"size": (10, 20)}, "10×20"),
    ],
)
def test_mixed_or_large_sizes_are_resized_to_a_stated_size(tmp_path, sizes, data, expected):
    files = {f"{row}/a.png": encoded(np.full(size, 200, np.uint8)) for row, size in enumerate(sizes)}
    got = read(tmp_path, files, **data)
    assert got.pixels.shape[1:] == tuple(map(int, expected.split("×")))
    assert (got.pixels == 200).all()
    assert f"resized to {expected}. Choose another size with --set data.size" in got.understood
