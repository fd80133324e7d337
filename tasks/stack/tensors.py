"""Writes each split's images as an array and as Parquet, a block at a time."""

import json
import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.lib import format as npy

from ..blocks import blocks
from ..dataset import SPLITS, Schema
from ..job import Job, Progress
from ..spool import read_blocks


def write_images(job: Job, splits: np.ndarray, shape: tuple[int, int, int], dtype: np.dtype) -> None:
    """Sends each image that `read` decoded to the file of its split."""
    with ExitStack() as stack:
        files = [stack.enter_context((job.out / f"{name}.images.npy").open("wb")) for name in SPLITS]
        for split, file in enumerate(files):
            count = int((splits == split).sum())
            npy.write_array_header_1_0(
                file, {"descr": dtype.str, "fortran_order": False, "shape": (count, *shape)}
            )
        for rows, images in read_blocks(job.inputs["read"]):
            job.progress(rows.start, len(splits), "images")
            for split, file in enumerate(files):
                if len(some := images[splits[rows] == split]):
                    some = np.broadcast_to(some[..., : shape[2]], (len(some), *shape))
                    file.write(some.astype(dtype, order="C").data)


def channel_statistics(
    path: Path, pixel_range: tuple[float, float], progress: Progress
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Each channel's mean and standard deviation on the 0..1 scale."""
    low, width = pixel_range[0], pixel_range[1] - pixel_range[0]
    count, sums = 0, np.zeros(1)
    for _, images in _blocks(path, progress, "statistics"):
        planes = np.moveaxis(images, -1, 0).astype(np.float64, order="C").reshape(images.shape[-1], -1)
        planes -= low
        count += planes.shape[1]
        sums = sums + np.array([planes.sum(axis=1), np.einsum("ij,ij->i", planes, planes)])
    mean = sums[0] / count / width
    std = np.sqrt(np.maximum(sums[1] / count / width**2 - mean**2, 0))
    return tuple(mean.tolist()), tuple(np.where(std > 1e-6, std, 1).tolist())


def write_parquet(
    folder: Path, split: str, labels: np.ndarray, schema: Schema, dtype: np.dtype, progress: Progress
) -> None:
    """A row holds a label and a list of pixels. The file's metadata says how to shape and scale them."""
    values = math.prod(schema.shape)
    columns = pa.schema(
        {
            "label": pa.string(),
            "pixels": pa.list_(pa.field("element", pa.from_numpy_dtype(dtype), False), values),
        },
        {"digitflow": json.dumps(asdict(schema))},
    )
    names = pa.array(schema.classes).take(pa.array(labels, mask=labels < 0))
    with pq.ParquetWriter(folder / f"{split}.parquet", columns, write_statistics=False) as writer:
        for rows, images in _blocks(folder / f"{split}.images.npy", progress, f"{split}.parquet"):
            pixels = pa.FixedSizeListArray.from_arrays(
                pa.array(images.ravel()), type=columns.field("pixels").type
            )
            writer.write_batch(pa.record_batch([names[rows], pixels], columns))


def _blocks(path: Path, progress: Progress, note: str) -> Iterator[tuple[slice, np.ndarray]]:
    """Maps the file anew for each block, so that its pages do not pile up in memory."""
    for rows in blocks(np.load(path, mmap_mode="r"), progress, note):
        yield rows, np.array(np.load(path, mmap_mode="r")[rows])
