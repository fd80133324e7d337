"""Which values stand for black and white, and whether all the files agree on it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..ranges import USUAL, Range, span, usual_range, within

# Dividing by 255 once too often leaves white at 1/255.
DARKEST_WHITE = 1.01 / 255


def find_range(
    facts: pd.DataFrame, parts: Sequence[Mapping[str, Any]], declared: Range | None
) -> tuple[Range, str]:
    """The range, and where it comes from."""
    if declared:
        low, high = (int(bound) if float(bound).is_integer() else bound for bound in declared)
        return (low, high), "as declared"
    formats = {tuple(parts[part]["pixel_range"] or ()) for part in facts["part"].unique()}
    if len(formats) == 1 and (bounds := formats.pop()):
        return (bounds[0], bounds[1]), "as the format has them"
    extremes = _extremes(facts.loc[facts["fault"].isna()])
    likeliest = usual_range(*extremes) or max(USUAL, key=lambda bounds: within(*extremes, bounds).sum())
    return likeliest, "the narrowest usual range that holds them"


def clashing_parts(facts: pd.DataFrame) -> dict[int, str]:
    """If any parts are on another scale than the first, the first and then those, each with its extent."""
    drawn = facts.loc[
        facts["fault"].isna() & (facts["max"] > facts["min"]), ["part", "min", "max", "eight_bit"]
    ]
    parts = {int(some["part"].iloc[0]): some for _, some in drawn.groupby("part")}
    # One or two dark pictures are not a scale of their own.
    parts = [(part, some) for part, some in parts.items() if len(some) >= 3 or not some["eight_bit"].all()]
    odd = [(part, some) for part, some in parts[1:] if _differ(parts[0][1], some)]
    return {part: extent(some) for part, some in [parts[0], *odd]} if odd else {}


def divided_again(facts: pd.DataFrame, bounds: Range) -> np.ndarray:
    """Which images have their white where a second division would put it, if others fill the range."""
    white = (facts["max"].to_numpy() - bounds[0]) / (bounds[1] - bounds[0])
    is_dim = (white >= 0.95 * DARKEST_WHITE) & (white <= DARKEST_WHITE)
    return is_dim & ~facts["eight_bit"].to_numpy() & (white.max() > 0.5)


def suggested_range(facts: pd.DataFrame, bounds: Range) -> str:
    """For data.pixel_range. It has figures if most images lie outside the bounds, as when standardised."""
    darkest, brightest = _extremes(facts.loc[facts["fault"].isna()])
    if 2 * within(darkest, brightest, bounds).sum() >= len(darkest):
        return "LOW,HIGH"
    return f"{np.floor(100 * darkest.min()) / 100:g},{np.ceil(100 * brightest.max()) / 100:g}"


def extent(facts: pd.DataFrame) -> str:
    return span((facts["min"].min(), facts["max"].max()))


def _extremes(facts: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return facts["min"].to_numpy(), facts["max"].to_numpy()


def _differ(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    narrow, wide = sorted(float(np.median(np.ptp(_extremes(facts), axis=0))) for facts in (one, other))
    same_range = usual_range(*_extremes(one)) == usual_range(*_extremes(other))
    return wide >= (8 if same_range else 1.5) * narrow
