"""Pairs arrays of images with their arrays of labels."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ..errors import DigitflowError
from ..pictures import Size
from ..wording import dimensions, listed
from . import Data
from .labels import from_one_hot, is_one_hot, label_texts, mismatch, rival_labels
from .names import split_of, words
from .part import Block, Part, block_length
from .shape import Shape, find_shape, fits_an_image
from .stored import Array

_IMAGE_WORDS = {"x", "image", "images", "img", "imgs", "data", "features", "inputs", "pixels"}
_LABEL_WORDS = {"y", "label", "labels", "lbl", "lbls", "target", "targets"}
_FORMAT_WORDS = {"idx", "ubyte", "byte", "short", "int", "float", "double", "gz", "bz", "xz", "npy", "npz"}
_OTHER_WORDS = {"names", "name", "classes", "map", "mapping", "mean", "std", "id", "ids", "index", "indices"}
_QMNIST_COLUMNS = 8


def array_parts(arrays: Sequence[Array], data: Data) -> list[Part]:
    arrays = _usable(arrays, data)
    images = [array for array in arrays if _holds_images(array, data)]
    labels = [array for array in arrays if array not in images and len(array.shape) <= 2]
    pairs = [(array, _partner(array, images, labels)) for array in images]
    if unnamed := [array.name for array, partner in pairs if not partner and "/arr_" in array.name][1:]:
        raise DigitflowError(
            f"{unnamed[0]} and the arrays beside it have no names to say which split each belongs to.\n"
            "Save them as numpy.savez(file, x_train=…, y_train=…, x_test=…, y_test=…)."
        )
    paired = {_subject(partner) for _, partner in pairs if partner}
    if lone := [array.name for array in labels if _is_named_labels(array) and _subject(array) not in paired]:
        raise DigitflowError(
            f"The images are missing: {listed(lone)} {'holds' if len(lone) == 1 else 'hold'} only labels.\n"
            "Put the file of images beside it, and give their folder as the source."
        )
    return [_part(array, None if data.label == "none" else partner, data) for array, partner in pairs]


def image_parts(arrays: Sequence[Array], data: Data) -> list[Part]:
    """The images alone."""
    return [_part(array, None, data) for array in _usable(arrays, data) if _holds_images(array, data)]


def _usable(arrays: Sequence[Array], data: Data) -> list[Array]:
    for array in arrays:
        if array.dtype.itemsize * math.prod(array.shape) > data.max_gigabytes * 1e9:
            raise DigitflowError(
                f"{array.name} fills more than {data.max_gigabytes:g} GB. "
                "If that is right, raise data.max_gigabytes."
            )
    return [array for array in arrays if array.shape and not _OTHER_WORDS & set(_own_words(array))]


def _own_words(array: Array) -> list[str]:
    """Those of its own name, and its file's too where NumPy made that name up."""
    *folders, own = array.name.split("/")
    return words(f"{folders[-1]} {own}" if folders and own.startswith("arr_") else own)


def _is_named_labels(array: Array) -> bool:
    return bool(_LABEL_WORDS & set(_own_words(array)))


def _holds_images(array: Array, data: Data) -> bool:
    if len(array.shape) < 2 or array.dtype.kind not in "biuf" or _is_named_labels(array):
        return False
    if len(array.shape) > 2:
        return True
    is_named = bool(_IMAGE_WORDS & set(_own_words(array)))
    return is_named or (array.shape[1] > 16 and fits_an_image(array.shape[1], data))


def _subject(array: Array) -> tuple[str, ...]:
    """What the names of some images and their labels have in common."""
    name = words(re.sub("idx[1-4]", "", array.name))
    return tuple(
        word for word in dict.fromkeys(name) if word not in _IMAGE_WORDS | _LABEL_WORDS | _FORMAT_WORDS
    )


def _partner(array: Array, images: Sequence[Array], labels: Sequence[Array]) -> Array | None:
    if alike := [each for each in labels if _subject(each) == _subject(array)]:
        return min(alike, key=lambda each: (not _is_named_labels(each), len(each.shape)))
    split = split_of(array.name)
    rivals = [each for each in images if split_of(each.name) == split]
    left = [each for each in labels if split_of(each.name) == split]
    left = [each for each in left if _is_named_labels(each)] or left
    if len(rivals) == 1 and len(left) > 1:
        raise rival_labels(array.name, (each.name for each in left))
    return left[0] if len(rivals) == len(left) == 1 else None


def _part(images: Array, labels: Array | None, data: Data) -> Part:
    count, lengths = images.shape[0], images.shape[1:]
    if not count:
        return Part(images.name, split_of(images.name), True, lambda size: iter(()), [], "no images", 0)
    sample = next(images.rows(block_length(8 * math.prod(lengths)))) if len(lengths) == 1 else np.empty(0)
    shape = find_shape(images.name, lengths, sample, data)
    names = _labels(labels) if labels else []
    return Part(
        images.name,
        split_of(images.name),
        labels is not None,
        partial(_blocks, images, names, shape),
        [shape.size],
        f"{shape}, {f'labelled by {labels.name}' if labels else 'with no labels'}",
        count,
        pixel_range=(0, 255) if images.dtype == np.uint8 else None,
        mismatch=mismatch(images.name, count, labels.name, len(names)) if labels else None,
    )


def _labels(array: Array) -> list[str | None]:
    if not math.prod(array.shape):
        return []
    values = next(array.rows(array.shape[0]))
    if 1 in values.shape or values.ndim == 1:
        return label_texts(values.ravel().tolist())
    if is_one_hot(values):
        return from_one_hot(values)
    if values.shape[1] == _QMNIST_COLUMNS and values.dtype == np.dtype(">i4"):
        return label_texts(values[:, 0].tolist())
    raise DigitflowError(
        f"{array.name} is {dimensions(values.shape)} and not one-hot, so an image has several labels.\n"
        "Save it with one class for each image."
    )


def _blocks(images: Array, labels: list[str | None], shape: Shape, size: Size) -> Iterator[Block]:
    start = 0
    for values in images.rows(block_length(math.prod(images.shape[1:]))):
        places = range(start, start + len(values))
        some = labels[places.start : places.stop]
        origins = [f"{images.name}[{place}]" for place in places]
        yield Block(shape.arrange(values), origins, some + [None] * (len(values) - len(some)))
        start = places.stop
