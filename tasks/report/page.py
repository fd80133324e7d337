"""Fills in the templates beside this module. Everything that they print is escaped."""

import json
import math
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..wording import counted


def render_page(**content: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number="{:,}".format,
        counted=counted,
        percent=percent,
        share_of=share_of,
        points=points,
        duration=duration,
        p_value=p_value,
        setting=setting,
        spoken=spoken,
        shortened=shortened,
    )
    return environment.get_template("page.html").render(content)


def percent(share: float | None, digits: int = 2) -> str:
    """Never rounds to all or nothing what is not."""
    if share is None:
        return "–"
    least = 10**-digits
    if 0 < 100 * share < least / 2:
        return f"<{least:.{digits}f}%"
    if 0 < 100 * (1 - share) < least / 2:
        return f">{100 - least:.{digits}f}%"
    return f"{share:.{digits}%}"


def share_of(share: float, count: int) -> str:
    return percent(share, _digits(count))


def points(difference: float, count: int) -> str:
    return f"{difference:+z.{_digits(count)}f} points".replace("-", "−")


def _digits(count: int) -> int:
    """No more than a percentage of that many images can bear out."""
    return 0 if count <= 100 else 1 if count <= 1000 else 2


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds >= 120:
        return f"{seconds / 60:.1f} min"
    return f"{seconds:.1f} s" if seconds >= 0.995 else f"{max(seconds, 0.01):.2f} s"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {math.floor(p * 1000) / 1000:g}"


def spoken(split: str) -> str:
    """A split's name in a sentence, where "valid images" would suggest that the others are not."""
    return {"train": "training", "valid": "validation"}.get(split, split)


def shortened(name: str) -> str:
    """Cut in the middle, since long class names often differ only at their ends."""
    return name if len(name) <= 11 else f"{name[:5]}…{name[-5:]}"


def setting(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
