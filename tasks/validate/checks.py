"""The expectations that fail a run, each with the words for its failure."""

# Great Expectations documents `gxe.Name`, but lists no `__all__` there.
# pyright: reportPrivateImportUsage=false

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import great_expectations.expectations as gxe
import numpy as np
import pandas as pd

from ..ordering import natural
from ..ranges import Range, span, with_slack
from ..wording import counted, dimensions, listed
from .scale import DARKEST_WHITE, extent, suggested_range

Reading = Mapping[str, Any]


@dataclass(frozen=True)
class Check:
    name: str
    expectation: gxe.Expectation

    problem: str
    """For a check of each image, this follows `2 of 100 images`. Otherwise it is the whole message."""

    remedy: str = ""
    detail: Callable[[Any], str] = lambda image: ""
    """What follows the origin of an image that failed."""


def image_checks(facts: pd.DataFrame, reading: Reading, bounds: Range) -> list[Check]:
    """An image that fails one of these can be set aside."""
    low, high = with_slack(bounds)
    outside = f"have pixels outside {span(bounds)}"
    declare = f", state the true range with --set data.pixel_range={suggested_range(facts, bounds)}"

    def pixel(at: int, value: float, part: int) -> str:
        columns = reading["parts"][part]["columns"]
        return f", {f'column {columns[at]}' if columns else f'pixel {at}'}: {value:g}"

    def fault(name: str, kind: str, problem: str, joint: str) -> Check:
        expectation = gxe.ExpectColumnValuesToNotBeInSet(column="fault", value_set=[kind])
        return Check(name, expectation, problem, detail=lambda image: joint + image.detail)

    return [
        fault("Every picture can be read", "unreadable", "cannot be read", ": "),
        fault("Every row is as long as the others", "ragged", "are in rows of the wrong length", " "),
        fault("Every pixel is a number", "missing", "have pixels that are not numbers", ", "),
        Check(
            f"No pixel is above {bounds[1]:g}",
            gxe.ExpectColumnValuesToBeBetween(column="max", max_value=high),
            outside,
            declare,
            lambda image: pixel(image.max_at, image.max, image.part),
        ),
        Check(
            f"No pixel is below {bounds[0]:g}",
            gxe.ExpectColumnValuesToBeBetween(column="min", min_value=low),
            outside,
            declare,
            lambda image: pixel(image.min_at, image.min, image.part),
        ),
        Check(
            "No image was divided by 255 once more than the others",
            gxe.ExpectColumnValuesToBeInSet(column="divided_again", value_set=[False]),
            "are on another scale, as if they were divided by 255 once more than the others",
            detail=lambda image: f": {span((image.min, image.max))}",
        ),
        Check(
            "Every image of a labelled split has a label",
            gxe.ExpectColumnValuesToBeInSet(column="label_missing", value_set=[False]),
            "have no label",
        ),
    ]


def source_checks(facts: pd.DataFrame, reading: Reading, odd: Mapping[int, str]) -> list[Check]:
    """Whole files fail these, so setting images aside would only hide the fault."""
    parts, size = reading["parts"], dimensions(reading["size"])
    shapes = facts.drop_duplicates("part")
    return [
        Check(
            "There are as many labels as images",
            gxe.ExpectColumnDistinctValuesToBeInSet(column="counts_agree", value_set=[True]),
            _lines(
                "the counts of images and labels differ",
                [part["mismatch"] for part in parts if part["mismatch"]],
            ),
            "The two may come from different sets, or one may be incomplete.",
        ),
        Check(
            f"Every image is {size}",
            gxe.ExpectColumnDistinctValuesToBeInSet(column="size", value_set=[size]),
            _lines(
                "the images differ in size",
                [
                    f"{parts[part]['name']}: {each}"
                    for part, each in zip(shapes["part"], shapes["size"], strict=True)
                ],
            ),
            "If they belong together, resize them with --set data.size=HEIGHT,WIDTH.",
        ),
        Check(
            "All the splits are on one scale",
            gxe.ExpectColumnDistinctValuesToBeInSet(column="scale_agrees", value_set=[True]),
            _lines(
                "the splits are on different scales",
                [f"{parts[part]['name']}: {values}" for part, values in odd.items()],
            ),
            "Save them all on one scale.",
        ),
    ]


def set_checks(facts: pd.DataFrame, bounds: Range) -> list[Check]:
    """For the images that are left once the bad ones are set aside."""
    classes: Sequence[str] = sorted(facts["label"].dropna().unique(), key=natural)
    only = f"every label is {classes[0]}" if classes else "no image has a label"
    labelled = len(facts["label"].dropna())
    # Whole numbers were not divided by anything, however dark they are.
    darkest = 0 if np.all(facts["eight_bit"]) else DARKEST_WHITE
    return [
        Check(
            "There are at least two classes",
            gxe.ExpectColumnUniqueValueCountToBeBetween(column="label", min_value=2),
            f"there are fewer than two classes: {only}",
            "Add another class, or name the right label column with --set data.label=NAME.",
        ),
        Check(
            "The labels are classes, shared by several images",
            gxe.ExpectColumnUniqueValueCountToBeBetween(
                column="label", max_value=max(10, int(0.9 * labelled))
            ),
            f"{counted(labelled, 'image')} have {len(classes):,} different labels ({listed(classes)})",
            "Those look like ids or measurements. Name the right label column with --set data.label=NAME.",
        ),
        Check(
            "The pixels were not divided by 255 twice",
            gxe.ExpectColumnMaxToBeBetween(
                column="max", min_value=bounds[0] + darkest * (bounds[1] - bounds[0])
            ),
            f"the pixels fill only {extent(facts)} of {span(bounds)}, as if they were divided by 255 twice",
            "Save them with one division, or state the true range with --set data.pixel_range=LOW,HIGH.",
        ),
    ]


def own_check(expectation: gxe.Expectation) -> Check:
    """One from the user's suite."""
    column = getattr(expectation, "column", None)
    name = expectation.description or expectation.expectation_type + (f" on {column}" if column else "")
    return Check(
        f"Your suite: {name}",
        expectation,
        f"fail your suite's {name}",
        detail=lambda image: f", {column}: {getattr(image, column)}" if column else "",
    )


def _lines(headline: str, lines: Sequence[str]) -> str:
    return "\n  ".join([headline, *lines])
