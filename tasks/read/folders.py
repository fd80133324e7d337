"""Pictures, labelled by their folders or by a table that lists them."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial

from ..errors import DigitflowError
from ..ordering import padded
from ..unpacked import File
from ..wording import counted, listed
from . import Data
from .decoding import Picture, decoded, survey
from .layout import Folder, NestingError, Place, find_classes, find_splits
from .listing import Listing
from .part import Part
from .picture_labels import Entry, picture_labels


def picture_parts(
    files: Mapping[str, File], listings: Sequence[Listing], data: Data
) -> tuple[list[Part], list[str]]:
    """One part for each split, and remarks for the user."""
    as_folder = cache(lambda path: tuple(path.split("/")) if path else ())
    folders = {name: as_folder(name.rpartition("/")[0]) for name in files}
    places, basis = _place(folders, listings, data)
    splits: dict[str | None, list[Picture]] = defaultdict(list)
    for name in sorted(places, key=padded):
        split, label = places[name]
        read = files[name].read if name in files else None
        splits[split].append(Picture(name, read, label, name.rpartition("/")[2]))
    strays = sorted(files.keys() - places.keys())
    remarks = (
        [f"Left out {counted(len(strays), 'picture')} with no class: {listed(strays)}."] if strays else []
    )
    return [_part(split, pictures, basis) for split, pictures in splits.items()], remarks


def has_class_folders(names: Iterable[str]) -> bool:
    """Whether these pictures could be a dataset, and are not just a project's figures."""
    counts = Counter(posixpath.dirname(name) for name in names)
    siblings = Counter(posixpath.dirname(folder) for folder, count in counts.items() if folder and count >= 5)
    return max(siblings.values(), default=0) >= 2


def _place(
    folders: Mapping[str, Folder], listings: Sequence[Listing], data: Data
) -> tuple[dict[str, Place], str]:
    """Each picture's split and label, and what gave the labels. Folders win over a table that agrees."""
    counts = Counter(folders.values())
    splits = find_splits(counts, data.class_level)
    by_folder, doubt = {}, None
    try:
        classes = find_classes(counts, splits, data.class_level)
        by_folder = {name: classes[folder] for name, folder in folders.items() if folder in classes}
    except NestingError as error:
        doubt = error
    has_classes = any(place.label for place in by_folder.values())
    try:
        entries = (
            {} if data.class_level or not listings else picture_labels(list(folders), listings, data.label)
        )
    except DigitflowError:
        if not has_classes or data.label:
            raise
        entries = {}
    labelled = {name: entry for name, entry in entries.items() if entry.label}
    if labelled and has_classes and not data.label:
        _check_agreement(by_folder, labelled)
    elif labelled:
        given = {name: splits[folder][0] for name, folder in folders.items() if folder in splits}
        return _listed(folders, given, entries), listed(sorted({each.listing for each in labelled.values()}))
    if doubt:
        raise doubt
    return by_folder, "their folders"


def _check_agreement(by_folder: Mapping[str, Place], entries: Mapping[str, Entry]) -> None:
    """The table may have other names for the classes, and may lag behind a few moved pictures."""
    labels: dict[str | None, Counter[str | None]] = defaultdict(Counter)
    for name in entries.keys() & by_folder.keys():
        if by_folder[name].label:
            labels[by_folder[name].label][entries[name].label] += 1
    agreeing = sum(max(each.values()) for each in labels.values())
    named = sum(each.total() for each in labels.values())
    # A list of the classes, with rows such as `0 cat`, seems to name as many numbered pictures.
    if agreeing < 0.8 * named and named > len({place.label for place in by_folder.values()}):
        table = min(entry.listing for entry in entries.values())
        raise DigitflowError(
            f"The folders and {table} sort the pictures into different classes.\n"
            "Use the folders with --set data.class_level=1, or the table with --set data.label=COLUMN."
        )


def _listed(
    folders: Mapping[str, Folder], splits: Mapping[str, str | None], entries: Mapping[str, Entry]
) -> dict[str, Place]:
    """A picture that lacks a label, or a label that lacks its picture, stays in for validation to name."""
    homes = {folders[name]: entry.split for name, entry in entries.items() if name in folders and entry.label}
    places = {
        name: Place(splits.get(name) or entry.split or None, entry.label)
        for name, entry in entries.items()
        if entry.label or name in folders
    }
    main = Counter(place.split for name, place in places.items() if name in folders and place.label)
    places |= {
        name: Place(main.most_common(1)[0][0], place.label)
        for name, place in places.items()
        if name not in folders
    }
    for name in folders.keys() - entries.keys():
        if splits.get(name) or folders[name] in homes:
            places[name] = Place(splits.get(name) or homes[folders[name]], None)
    return places


def _part(split: str | None, pictures: list[Picture], basis: str) -> Part:
    labelled = any(picture.label for picture in pictures)
    home = posixpath.commonpath({picture.origin.rpartition("/")[0] for picture in pictures if picture.read})
    return Part(
        f"{home}/" if home else "The source",
        split,
        labelled,
        partial(decoded, pictures),
        survey(pictures),
        f"pictures labelled by {basis}" if labelled else "pictures with no labels",
        len(pictures),
        pixel_range=(0, 255),
    )
