import io
import pickle
import random
import struct
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from digitflow.tasks.errors import DigitflowError
from digitflow.tasks.read import Data
from digitflow.tasks.read.discover import discover
from digitflow.tasks.unpacked import File
from sources import IDX_CODES, csv, digits, gzipped, idx, npz, read, texts, zipped

IMAGES, LABELS = digits(30)


def idx_pair(prefix="train", images=IMAGES, labels=LABELS):
    return {f"{prefix}-images-idx3-ubyte": idx(images), f"{prefix}-labels-idx1-ubyte": idx(labels)}


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@pytest.mark.parametrize("joint", ["-", "."])
@pytest.mark.parametrize("suffix, pack", [("", bytes), (".gz", gzipped), (".gz", bytes)])
def test_idx_in_both_spellings_gzipped_or_not(tmp_path, joint, suffix, pack):
    files = idx_pair("train", IMAGES[:20], LABELS[:20]) | idx_pair("t10k", IMAGES[20:], LABELS[20:])
    got = read(tmp_path, {name.replace("-idx", f"{joint}idx") + suffix: pack(files[name]) for name in files})
    got.assert_holds(IMAGES, LABELS)
    assert got.facts["split"] == ["train"] * 20 + ["test"] * 10


@pytest.mark.parametrize("kind", IDX_CODES)
def test_idx_of_every_element_type(tmp_path, kind):
    images = IMAGES // 2
    read(tmp_path, idx_pair("train", images.astype(kind), LABELS.astype(kind))).assert_holds(images, LABELS)


def test_kaggles_mnist_which_holds_each_idx_file_twice(tmp_path):
    files = {name.replace("-idx", ".idx"): content for name, content in idx_pair().items()}
    files |= {f"{name}/{name}": content for name, content in idx_pair().items()}
    read(tmp_path, {"archive.zip": zipped(files)}).assert_holds(IMAGES, LABELS)


def test_qmnists_label_table_has_the_class_first(tmp_path):
    table = np.column_stack([LABELS, np.arange(30 * 7).reshape(30, 7)]).astype("i4")
    files = {"qmnist-train-images-idx3-ubyte": idx(IMAGES), "qmnist-train-labels-idx2-int": idx(table)}
    read(tmp_path, files).assert_holds(IMAGES, LABELS)


def test_emnist_is_turned_upright(tmp_path):
    stored = IMAGES.swapaxes(1, 2)
    files = idx_pair("emnist-letters-train", stored, LABELS + 1)
    got = read(tmp_path, files)
    got.assert_holds(IMAGES, LABELS + 1)
    assert "stored transposed" in got.understood
    assert_array_equal(read(tmp_path, files, transpose=False).pixels, stored)


def test_emnists_many_sets_need_a_choice(tmp_path):
    files = idx_pair("emnist-letters-train") | idx_pair("emnist-digits-train", IMAGES[:9], LABELS[:9])
    with pytest.raises(DigitflowError, match=r"(?s)more than one dataset.*data\.files"):
        read(tmp_path, files)
    assert len(read(tmp_path, files, files="*digits*").pixels) == 9


def test_labels_without_their_images(tmp_path):
    with pytest.raises(DigitflowError, match="The images are missing: t10k-labels-idx1-ubyte holds only"):
        read(tmp_path, idx_pair() | {"t10k-labels-idx1-ubyte": idx(LABELS)})


def test_a_header_that_claims_more_than_the_file_holds_is_refused_in_little_memory(tmp_path):
    claim = struct.pack(">4I", 0x803, 2**31, 28, 28) + bytes(784)
    read(tmp_path, idx_pair())
    tracemalloc.start()
    with pytest.raises(DigitflowError, match=r"cut short: its header claims 2147483648×28×28.*holds 784"):
        read(tmp_path, idx_pair() | {"train-images-idx3-ubyte": claim})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000


def test_a_fuzzed_idx_file_is_read_or_refused_in_words(tmp_path):
    chance, outcomes = random.Random(0), set()
    files = idx_pair("train", IMAGES[:4, :4, :6], LABELS[:4])
    for _ in range(500):
        victim = chance.choice(list(files))
        content = bytearray(files[victim])
        for _ in range(chance.randint(1, 3)):
            content[chance.randrange(min(16, len(content)))] = chance.choice([0, 1, 2, 3, 4, 6, 9, 13, 255])
        content = content[: chance.choice([None, None, 8, 16, chance.randrange(len(content))])]
        for name, each in (files | {victim: content}).items():
            (tmp_path / name).write_bytes(each)
        try:
            for part in discover({name: File(tmp_path / name) for name in files}, Data()).parts:
                assert sum(len(block.images) for block in part.blocks(part.sizes[0])) == part.count
            outcomes.add("read")
        except DigitflowError as error:
            assert "ubyte" in str(error)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_npz_as_keras_writes_it(tmp_path):
    arrays = npz(x_test=IMAGES[20:], x_train=IMAGES[:20], y_train=LABELS[:20], y_test=LABELS[20:])
    got = read(tmp_path, {"mnist.npz": arrays})
    got.assert_holds(IMAGES, LABELS)
    assert got.facts["split"] == ["train"] * 20 + ["test"] * 10
    assert got.facts["origin"][21] == "mnist.npz/x_test[1]"


def test_npz_as_medmnist_writes_it(tmp_path):
    colour = np.stack([IMAGES, IMAGES // 2, IMAGES // 3], -1)
    arrays = {}
    for split, rows in (("train", slice(10)), ("val", slice(10, 20)), ("test", slice(20, 30))):
        arrays |= {f"{split}_images": colour[rows], f"{split}_labels": LABELS[rows, None]}
    got = read(tmp_path, {"pathmnist.npz": npz(**arrays)})
    got.assert_holds(colour, LABELS)
    assert got.facts["split"] == ["train"] * 10 + ["valid"] * 10 + ["test"] * 10


@pytest.mark.parametrize(
    "arrays",
    [
        {"arr_0": IMAGES, "arr_1": LABELS},
        {"X": IMAGES.reshape(30, -1).astype(float), "y": LABELS.astype(float)},
        {"images": IMAGES[:, None], "labels": np.eye(10)[LABELS]},
        {"images": IMAGES[..., None], "labels": LABELS.astype(str), "class_names": np.arange(10)},
        {"data": np.asfortranarray(IMAGES), "target": LABELS.astype("S1")},
    ],
)
def test_npz_as_people_write_it(tmp_path, arrays):
    read(tmp_path, {"set.npz": npz(**arrays)}).assert_holds(IMAGES, LABELS)


def test_arrays_in_files_of_their_own(tmp_path):
    read(tmp_path, {"X_train.npy": npy(IMAGES), "y_train.npy": npy(LABELS)}).assert_holds(IMAGES, LABELS)
    read(tmp_path, {"images.npy": npy(IMAGES), "labels.csv": csv(LABELS[:, None])}).assert_holds(
        IMAGES, LABELS
    )
    kuzushiji = {"kmnist-train-imgs.npz": npz(arr_0=IMAGES), "kmnist-train-labels.npz": npz(arr_0=LABELS)}
    assert read(tmp_path, kuzushiji).facts["label"] == texts(LABELS)


@pytest.mark.parametrize(
    "arrays, message",
    [
        ({"images": IMAGES, "labels": np.ones((30, 14))}, "not one-hot, so an image has several labels"),
        ({"images": np.zeros((30, 8, 8, 8)), "labels": LABELS}, "neither grey nor RGB"),
        ({"images": IMAGES}, "has no labels"),
    ],
)
def test_npz_that_is_no_set_of_labelled_images(tmp_path, arrays, message):
    with pytest.raises(DigitflowError, match=message):
        read(tmp_path, {"set.npz": npz(**arrays)})


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


@pytest.mark.parametrize("name", ["set.npz", "mnist.pkl.gz", "data_batch_1"])
def test_a_pickle_is_refused_and_never_loaded(tmp_path, name):
    trap = Trap(tmp_path / "loaded")
    content = npz(x=IMAGES, y=np.array([trap])) if name.endswith("npz") else pickle.dumps(trap)
    with pytest.raises(DigitflowError, match="A pickle can run code, so it is never loaded"):
        read(tmp_path, {name: gzipped(content) if name.endswith("gz") else content})
    assert not (tmp_path / "loaded").exists()


@pytest.mark.parametrize(
    "content, message",
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "Git LFS pointer"),
        (b"<!DOCTYPE html><html></html>", "web page"),
        (npz(x=IMAGES, y=LABELS)[:-50], "damaged or cut short"),
        (b"", "empty"),
    ],
    ids=["lfs", "page", "cut", "empty"],
)
def test_what_a_failed_download_leaves_is_named(tmp_path, content, message):
    with pytest.raises(DigitflowError, match=rf"set\.npz.*{message}"):
        read(tmp_path, {"set.npz": content})


def test_unnamed_arrays_of_two_splits_are_refused(tmp_path):
    content = npz(arr_0=IMAGES[:20], arr_1=LABELS[:20], arr_2=IMAGES[20:], arr_3=LABELS[20:])
    with pytest.raises(DigitflowError, match=r"(?s)no names.*x_train="):
        read(tmp_path, {"digits.npz": content})


def test_a_map_of_the_labels_is_not_labels(tmp_path):
    files = {"x.npy": npy(IMAGES), "y.npy": npy(LABELS), "label_map.npy": npy(np.arange(10))}
    read(tmp_path, files).assert_holds(IMAGES, LABELS)
