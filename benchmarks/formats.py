"""Unpacking and reading each input format, at two sizes."""

import gzip
import io
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from . import mnist
from .files import idx_files, wide_table
from .reading import time_stage

COUNTS = (200, 20_000)
Writer = Callable[[Path, np.ndarray, np.ndarray], object]


def run() -> Iterator[dict[str, object]]:
    images, labels = mnist.load()
    for name, write in WRITERS.items():
        yield {"what": name} | {
            f"seconds_for_{count}": round(_time(write, images[:count], labels[:count]), 3) for count in COUNTS
        }


def _time(write: Writer, images: np.ndarray, labels: np.ndarray) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "source")
        folder.mkdir()
        write(folder, images, labels)
        source = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
        rounds = [
            sum(time_stage(name, Path(scratch), source) for name in ("untar", "read")) for _ in range(3)
        ]
    return float(np.median(rounds))


def _idx(folder: Path, images: np.ndarray, labels: np.ndarray) -> None:
    for name, content in idx_files("train", images, labels).items():
        (folder / f"{name}.gz").write_bytes(gzip.compress(content, 6))


def _lists(images: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"label": labels, "pixels": images.reshape(len(images), -1).tolist()})


def _encoded(image: np.ndarray, kind: str, mode: str = "L") -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(image).convert(mode).save(buffer, kind)
    return buffer.getvalue()


def _hugging_face(folder: Path, images: np.ndarray, labels: np.ndarray) -> None:
    pictures = [{"bytes": _encoded(image, "png"), "path": ""} for image in images]
    pd.DataFrame({"image": pictures, "label": labels}).to_parquet(folder / "a.parquet")


def _pictures(kind: str, mode: str, folder: Path, images: np.ndarray, labels: np.ndarray) -> None:
    for row, (image, label) in enumerate(zip(images, labels, strict=True)):
        (folder / str(label)).mkdir(exist_ok=True)
        (folder / str(label) / f"{row}.{kind}").write_bytes(_encoded(image, kind, mode))


def _zipped(folder: Path, images: np.ndarray, labels: np.ndarray) -> None:
    with tempfile.TemporaryDirectory() as loose:
        _pictures("png", "L", Path(loose), images, labels)
        shutil.make_archive(str(folder / "a"), "zip", loose)


WRITERS: dict[str, Writer] = {
    "IDX, gzipped": _idx,
    "NPZ, compressed": lambda folder, x, y: np.savez_compressed(folder / "a.npz", x=x, y=y),
    "CSV of whole numbers": lambda folder, x, y: wide_table(x, y).to_csv(folder / "a.csv"),
    "CSV of fractions": lambda folder, x, y: wide_table(x / 255, y).to_csv(folder / "a.csv"),
    "CSV of lists": lambda folder, x, y: _lists(x, y).to_csv(folder / "a.csv"),
    "Parquet, a column a pixel": lambda folder, x, y: wide_table(x, y).to_parquet(folder / "a.parquet"),
    "Parquet of lists": lambda folder, x, y: _lists(x, y).to_parquet(folder / "a.parquet"),
    "Parquet of PNGs": _hugging_face,
    "Grey PNGs": partial(_pictures, "png", "L"),
    "A zip of grey PNGs": _zipped,
    "RGBA PNGs": partial(_pictures, "png", "RGBA"),
    "JPEGs": partial(_pictures, "jpeg", "L"),
}
