"""Pictures in class folders."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from functools import partial

from ..ordering import natural
from ..unpacked import File
from ..wording import counted, listed
from . import Data
from .decoding import Picture, decoded, survey
from .layout import Folder, find_classes, find_splits
from .part import Part


def picture_parts(files: Mapping[str, File], data: Data) -> tuple[list[Part], list[str]]:
    """One part for each split, and remarks for the user."""
    names: dict[Folder, list[str]] = defaultdict(list)
    for name in files:
        names[tuple(name.split("/")[:-1])].append(name)
    counts = {folder: len(inside) for folder, inside in names.items()}
    places = find_classes(counts, find_splits(counts), data.class_level)
    splits: dict[str | None, list[Picture]] = defaultdict(list)
    for folder in sorted(places, key=lambda folder: list(map(natural, folder))):
        split, label = places[folder]
        for name in sorted(names[folder], key=natural):
            splits[split].append(Picture(name, files[name].read, label, posixpath.basename(name)))
    strays = sorted(name for folder in names.keys() - places.keys() for name in names[folder])
    remarks = [f"Left out {counted(len(strays), 'picture')} outside the class folders: {listed(strays)}."]
    return [_part(split, pictures) for split, pictures in splits.items()], remarks if strays else []


def _part(split: str | None, pictures: list[Picture]) -> Part:
    labelled = any(picture.label for picture in pictures)
    home = posixpath.commonpath(
        [posixpath.dirname(picture.origin) for picture in (pictures[0], pictures[-1])]
    )
    return Part(
        f"{home}/" if home else "The top folder",
        split,
        labelled,
        partial(decoded, pictures),
        survey(pictures),
        "pictures labelled by their folders" if labelled else "pictures with no labels",
        len(pictures),
        pixel_range=(0, 255),
    )
