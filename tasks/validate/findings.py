"""What is worth knowing about the data, but no reason to stop."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..ordering import natural
from ..ranges import FAINT, Range, span
from ..wording import counted, listed
from .scale import extent

_IMBALANCE = 3


@dataclass(frozen=True)
class Finding:
    sentence: str

    file: str | None = None
    """The name of the list of its images."""

    images: pd.DataFrame | None = None


def find(facts: pd.DataFrame, bounds: Range) -> list[Finding]:
    labelled = facts.loc[facts["label"].notna()]
    return [*_repeats(labelled), *_looks(facts, bounds), *_balance(labelled), *_spellings(labelled)]


def _repeats(facts: pd.DataFrame) -> Iterator[Finding]:
    twins = facts.loc[facts["hash"].duplicated(keep=False)].sort_values("hash", kind="stable")
    groups = twins.groupby("hash")
    within = twins.loc[twins.duplicated(["hash", "split"], keep=False)]
    if copies := int(within.duplicated(["hash", "split"]).sum()):
        yield _pairs(
            f"{counted(copies, 'image is a duplicate', 'images are duplicates')} within a split",
            "duplicates",
            within,
            "origin",
        )
    if len(torn := twins.loc[groups["label"].transform("nunique") > 1]):
        count = counted(torn["hash"].nunique(), "image has", "images have")
        yield _pairs(f"{count} conflicting labels", "conflicting-labels", torn, "label")
    if len(shared := twins.loc[groups["split"].transform("nunique") > 1]):
        count = counted(shared["hash"].nunique(), "image occurs", "images occur")
        yield _pairs(f"The splits overlap: {count} in more than one", "overlap", shared, "split")


def _pairs(sentence: str, name: str, images: pd.DataFrame, differing: str) -> Finding:
    example = (
        images.loc[images["hash"] == images["hash"].sort_index().iloc[0]].drop_duplicates(differing).head(2)
    )
    pair = " and ".join(f"{origin} ({label})" for origin, label in example[["origin", "label"]].to_numpy())
    return Finding(f"{sentence}, such as {pair}.", f"{name}.csv", images)


def _looks(facts: pd.DataFrame, bounds: Range) -> Iterator[Finding]:
    low, width = bounds[0], bounds[1] - bounds[0]
    darkest, brightest, border = ((facts[name].to_numpy() - low) / width for name in ("min", "max", "border"))
    if brightest.max() - darkest.min() < FAINT:
        yield Finding(
            f"The pixels fill only {extent(facts)} of {span(bounds)}. "
            "If that is their true range, state it with --set data.pixel_range=LOW,HIGH."
        )
    is_blank = brightest - darkest <= 0.02 * np.median(brightest - darkest)
    if len(blank := facts.loc[is_blank]):
        yield _some(blank, "blank")
    dark, light = (~is_blank & (border < 0.25)), (~is_blank & (border > 0.75))
    # Only where nearly every image has a plain ground does the other ground stand out.
    if (dark | light | is_blank).mean() >= 0.9 and dark.any() and light.any():
        yield _some(facts.loc[light if dark.sum() >= light.sum() else dark], "inverted")


def _some(images: pd.DataFrame, look: str) -> Finding:
    count = counted(len(images), "image looks", "images look")
    return Finding(f"{count} {look}: {listed(images['origin'])}.", f"{look}.csv", images)


def _balance(facts: pd.DataFrame) -> Iterator[Finding]:
    classes = set(facts["label"].unique())
    sizes = facts.loc[facts["split"] == "train", "label"].value_counts().sort_index()
    if len(sizes) and sizes.max() >= _IMBALANCE * sizes.min():
        yield Finding(
            f"The classes are imbalanced: in train, {sizes.idxmax()} has {sizes.max():,} images "
            f"and {sizes.idxmin()} has {sizes.min():,}."
        )
    for split, labels in facts.groupby("split", sort=False)["label"]:
        if missing := sorted(classes - set(labels.unique()), key=natural):
            which = "Class {} is" if len(missing) == 1 else "Classes {} are"
            yield Finding(f"{which.format(listed(missing, 10))} missing from {split}.")


def _spellings(facts: pd.DataFrame) -> Iterator[Finding]:
    """Such as Cat and cat, or 03 and 3. A single letter's case may well be its class."""
    alike: dict[str, list[str]] = defaultdict(list)
    for label in sorted(facts["label"].unique(), key=natural):
        plain = unicodedata.normalize("NFKC", label)
        if len(plain) > 1:
            plain = " ".join(plain.casefold().split()).rstrip(".").lstrip("0") or "0"
        alike[plain].append(label)
    if groups := [" and ".join(labels) for labels in alike.values() if len(labels) > 1]:
        yield Finding(
            f"Some labels differ only in spelling, and count as separate classes: {'; '.join(groups[:3])}."
        )
