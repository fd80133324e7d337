"""The embedded MNIST as arrays."""

import tarfile

import numpy as np

from digitflow.tasks.download.catalogue import EMBEDDED


def load(split: str = "train") -> tuple[np.ndarray, np.ndarray]:
    """Images (count, 28, 28) and labels of `train` or `t10k`."""
    with tarfile.open(EMBEDDED) as archive:
        files = {each.name: archive.extractfile(each).read() for each in archive if each.isfile()}
    images = np.frombuffer(files[f"mnist/{split}-images-idx3-ubyte"], np.uint8, offset=16)
    return images.reshape(-1, 28, 28), np.frombuffer(
        files[f"mnist/{split}-labels-idx1-ubyte"], np.uint8, offset=8
    )
