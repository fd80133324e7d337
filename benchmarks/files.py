"""Images in the forms that several benchmarks write."""

import struct

import numpy as np
import pandas as pd


def idx_files(split: str, images: np.ndarray, labels: np.ndarray) -> dict[str, bytes]:
    """The two files of a split, by name."""
    return {f"{split}-images-idx3-ubyte": _idx(images), f"{split}-labels-idx1-ubyte": _idx(labels)}


def wide_table(images: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    """As in Kaggle's train.csv."""
    return pd.DataFrame(images.reshape(len(images), -1), pd.Index(labels, name="label")).add_prefix("pixel")


def _idx(values: np.ndarray) -> bytes:
    return struct.pack(f">{1 + values.ndim}I", 0x800 + values.ndim, *values.shape) + values.tobytes()
