"""Class names as a figure can show them. The report spells out those that had to change."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from .font import glyphs, label_font

_RIGHT_TO_LEFT = ("R", "AL")


def fit_names(names: Sequence[str], room: int) -> tuple[list[str], dict[str, str]]:
    """A distinct label of at most `room` pixels for each name, and the name behind each changed label.

    A long name is cut short. One that the font cannot draw, or that is no longer distinct, gets a number.
    """
    cut = [_cut(name, room) for name in names]
    uses = Counter(cut)
    labels = [
        label if uses[label] == 1 and _drawable(label) else f"#{number}"
        for number, label in enumerate(cut, 1)
    ]
    return labels, {label: name for label, name in zip(labels, names, strict=True) if label != name}


def _cut(name: str, room: int) -> str:
    # macOS spells an accent in a folder's name as a character of its own.
    name = unicodedata.normalize("NFC", name)[:room]
    if label_font().getlength(name) <= room:
        return name
    kept = 1
    while label_font().getlength(f"{name[: kept + 1]}…") <= room:
        kept += 1
    return f"{name[:kept].rstrip()}…"


def _drawable(label: str) -> bool:
    if not label.strip() or label.startswith("#"):
        return False
    return all(c in glyphs() and unicodedata.bidirectional(c) not in _RIGHT_TO_LEFT for c in label)
