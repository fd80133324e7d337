"""Which values stand for black and white, and whether all the files agree on it."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

Range = tuple[float, float]

USUAL: tuple[Range, ...] = ((0, 1), (-1, 1), (0, 16), (0, 255), (0, 65535))

_NEARLY_ALL = 0.9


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
    drawn = _drawn(facts)
    likeliest = _usual_range(drawn) or max(USUAL, key=lambda bounds: _held(drawn, bounds))
    return likeliest, "the narrowest usual range that holds them"


def with_slack(bounds: Range) -> Range:
    """Arithmetic in float32 leaves values such as 1.0000001."""
    slack = 1e-6 * (bounds[1] - bounds[0])
    return bounds[0] - slack, bounds[1] + slack


def odd_parts(facts: pd.DataFrame) -> dict[int, str]:
    """The parts that are on another scale than the first, each with the values that it has."""
    parts = [
        (part, some)
        for part, some in _drawn(facts).groupby("part")
        if len(some) >= 3 or not some["eight_bit"].all()
    ]
    odd = {part: some for part, some in parts[1:] if _differ(parts[0][1], some)}
    return {int(part): extent(some) for part, some in [*parts[:1], *odd.items()]} if odd else {}  # pyright: ignore


def extent(facts: pd.DataFrame) -> str:
    return span((facts["min"].min(), facts["max"].max()))


def span(bounds: Sequence[Any]) -> str:
    return f"{bounds[0]:g}..{bounds[1]:g}"


def _drawn(facts: pd.DataFrame) -> pd.DataFrame:
    """A blank image fits any scale, and so says nothing of it."""
    return facts.loc[
        facts["fault"].isna() & (facts["max"] > facts["min"]), ["part", "min", "max", "eight_bit"]
    ]


def _held(facts: pd.DataFrame, bounds: Range) -> int:
    low, high = with_slack(bounds)
    return int(((facts["min"] >= low) & (facts["max"] <= high)).sum())


def _usual_range(facts: pd.DataFrame) -> Range | None:
    for bounds in USUAL:
        held = _held(facts, bounds)
        # However many images reach 300, they are not 16-bit.
        barely_over = facts["min"].min() >= bounds[0] and facts["max"].max() <= 2 * bounds[1]
        if 2 * held > len(facts) and (held >= min(_NEARLY_ALL * len(facts), len(facts) - 2) or barely_over):
            return bounds
    return None


def _differ(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    narrow, wide = sorted(float((facts["max"] - facts["min"]).median()) for facts in (one, other))
    return wide >= 8 * narrow or (wide >= 1.5 * narrow and _usual_range(one) != _usual_range(other))
