"""The embedded MNIST, from which the tests make all their data."""

import tarfile
from functools import cache
from importlib.resources import files

import numpy as np
from PIL import Image

ARCHIVE = files("digitflow.tasks") / "download" / "data" / "mnist.tgz"


@cache
def _arrays():
    with tarfile.open(ARCHIVE) as archive:
        return {m.name: np.frombuffer(archive.extractfile(m).read(), np.uint8) for m in archive if m.isfile()}


def load(split="train"):
    """Images (count, 28, 28) and labels of `train` or `t10k`."""
    images = _arrays()[f"mnist/{split}-images-idx3-ubyte"][16:].reshape(-1, 28, 28)
    return images, _arrays()[f"mnist/{split}-labels-idx1-ubyte"][8:]


def write_folders(root, count=90, classes=(3, 5, 7), start=0):
    """Class folders of PNGs, each named for its place in the training set."""
    images, labels = load()
    for index in np.flatnonzero(np.isin(labels, classes))[start : start + count]:
        folder = root / str(labels[index])
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(images[index]).save(folder / f"{index}.png")
    return root
