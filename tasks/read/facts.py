"""Brings a block to its stored form, and takes the facts that validation checks about each image."""

import hashlib
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ..pictures import Size, resized, with_channels
from .part import Block, Fault, Part

FACTS = pa.schema(
    {
        "origin": pa.string(),
        "part": pa.int32(),
        "split": pa.string(),
        "label": pa.string(),
        "id": pa.string(),
        "fault": pa.string(),
        "detail": pa.string(),
        "height": pa.int32(),
        "width": pa.int32(),
        "resized": pa.bool_(),
        "colour": pa.bool_(),
        "eight_bit": pa.bool_(),
        "min": pa.float32(),
        "max": pa.float32(),
        "min_at": pa.int32(),
        "max_at": pa.int32(),
        "mean": pa.float32(),
        "border": pa.float32(),
        "hash": pa.string(),
    }
)


def examine(
    block: Block, part: Part, size: Size | None, grey: bool
) -> tuple[np.ndarray, dict[str, Sequence | np.ndarray]]:
    """The images as they are stored, resized if a size is given, and most of their facts."""
    images, gaps = narrowed(block.images, part.columns)
    faults = gaps | block.faults
    # Taken before resizing, which would smooth a stray value away.
    flat, rows = images.reshape(len(images), -1), np.arange(len(images))
    min_at, max_at = flat.argmin(axis=1), flat.argmax(axis=1)
    sizes = block.sizes or [images.shape[1:3]] * len(images)
    if size:
        images = resized(images, size)
    if grey:
        images = with_channels(images, 1)
    colour, eight_bit = _has_colour(images), _is_eight_bit(images)
    if not colour.any():
        images = images[..., :1]
    edges = np.concatenate([images[:, 0], images[:, -1], images[:, :, 0], images[:, :, -1]], axis=1)
    height, width = images.shape[1:3]
    return images, {
        "origin": block.origins,
        "label": block.labels,
        "id": block.ids or [None] * len(images),
        "fault": [faults[row].kind if row in faults else None for row in range(len(images))],
        "detail": [faults[row].detail if row in faults else None for row in range(len(images))],
        "height": np.full(len(images), height),
        "width": np.full(len(images), width),
        "resized": [each != (height, width) for each in sizes],
        "colour": colour,
        "eight_bit": eight_bit,
        "min": flat[rows, min_at].astype(np.float32),
        "max": flat[rows, max_at].astype(np.float32),
        "min_at": min_at,
        "max_at": max_at,
        "mean": images.reshape(len(images), -1).mean(axis=1, dtype=np.float32),
        "border": edges.mean(axis=(1, 2), dtype=np.float32),
        "hash": _hashes(images, colour, eight_bit),
    }


def narrowed(images: np.ndarray, columns: Sequence[str]) -> tuple[np.ndarray, dict[int, Fault]]:
    """As uint8 if that loses nothing, else as float32, and a fault for each image with a gap in it."""
    if images.dtype == np.uint8:
        return np.ascontiguousarray(images), {}
    with np.errstate(over="ignore", invalid="ignore"):
        small = images.astype(np.uint8, order="C")
        if np.array_equal(small, images):
            return small, {}
        images = images.astype(np.float32, order="C") + np.float32(0)  # Adding 0 turns -0 into 0.
    flat = images.reshape(len(images), -1)
    gaps, faults = ~np.isfinite(flat), {}
    for row in np.flatnonzero(gaps.any(axis=1)).tolist():
        at = gaps[row].argmax()
        value = "empty or NaN" if np.isnan(flat[row, at]) else flat[row, at]
        faults[row] = Fault("missing", f"{f'column {columns[at]}' if columns else f'pixel {at}'}: {value}")
    flat[gaps] = 0
    return images, faults


def _has_colour(images: np.ndarray) -> np.ndarray:
    if images.shape[-1] == 1:
        return np.zeros(len(images), bool)
    red, green, blue = np.moveaxis(images, -1, 0)
    return ((red != green) | (red != blue)).any(axis=(1, 2))


def _is_eight_bit(images: np.ndarray) -> np.ndarray:
    if images.dtype == np.uint8:
        return np.ones(len(images), bool)
    return (images == images.round().clip(0, 255)).all(axis=(1, 2, 3))


def _hashes(images: np.ndarray, colour: np.ndarray, eight_bit: np.ndarray) -> list[str]:
    """Of each image in its own narrowest form, so that its neighbours in the block make no difference."""
    if images.dtype == np.uint8 and images.shape[-1] == 1:
        narrowest = np.ascontiguousarray(images)
    else:
        narrowest = (
            image[..., : 3 if has_colour else 1].astype(np.uint8 if is_small else np.float32, order="C")
            for image, has_colour, is_small in zip(images, colour, eight_bit, strict=True)
        )
    return [hashlib.sha256(image.data).hexdigest()[:16] for image in narrowest]
