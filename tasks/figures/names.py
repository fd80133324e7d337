"""Class names as a figure can show them. The report spells out those that had to change."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from .font import glyphs, label_font

_RIGHT_TO_LEFT = ("R", "AL")


def fit_names(names: Sequence[str], room: int, lines: int = 2) -> tuple[list[str], dict[str, str]]:
    """A distinct label of at most `room` pixels a line for each name, and the name behind each unclear one.

    A long name is cut short. One that the font cannot draw, or that is no longer distinct, gets a number.
    """
    # macOS spells an accent in a folder's name as a character of its own.
    composed = (unicodedata.normalize("NFC", name) for name in names)
    wrapped = [_wrap(name, room, lines) if _drawable(name) else None for name in composed]
    uses = Counter(wrapped)
    labels = [
        label if label and uses[label] == 1 else f"#{number}" for number, label in enumerate(wrapped, 1)
    ]
    pairs = zip(labels, names, strict=True)
    return labels, {label: name for label, name in pairs if label.startswith("#") or label.endswith("…")}


def _wrap(name: str, room: int, lines: int) -> str:
    if _fitting(name, room) == name:
        return name
    if lines == 1:
        return f"{_fitting(name, room - label_font().getlength('…')).rstrip()}…"
    first = _fitting(name, room)
    first = words[0] if (words := re.match(r".+[ _-]", first)) else first
    return f"{first.rstrip()}\n{_wrap(name[len(first) :], room, lines - 1)}"


def _fitting(text: str, room: float) -> str:
    """As much of its start as fits."""
    return text[: bisect_right(range(1, len(text) + 1), room, key=lambda n: label_font().getlength(text[:n]))]


def _drawable(name: str) -> bool:
    if not name.strip() or name.startswith("#"):
        return False
    return all(c in glyphs() and unicodedata.bidirectional(c) not in _RIGHT_TO_LEFT for c in name)
