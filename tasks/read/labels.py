"""Labels as text, the same whichever format held them."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

_WHOLE = re.compile(r"[+-]?[0-9]{1,15}(?!,000$)[.,](0+|[0-9]+[eE][+-][0-9]{2})")
_FLAGS = {"0": 0, "1": 1, "false": 0, "true": 1}
_ABSENT = ("", "nan", "NaN", "<NA>", "#N/A")


def label_texts(values: Iterable[Any]) -> list[str | None]:
    """3, 3.0 and " 3" are one label. Other text, such as 007 or 1,000, is kept as it is."""
    values = list(values)
    texts = {value: _text(value) for value in set(values)}
    return [texts[value] for value in values]


def is_one_hot(rows: np.ndarray) -> bool:
    """Nearly every row has a single 1 among 0s."""
    return rows.shape[1] > 1 and len(rows) > 0 and bool(_is_hot(rows).mean() >= 0.9)


def from_one_hot(rows: np.ndarray, names: Sequence[str] | None = None) -> list[str | None]:
    """A row with no 1, or with several, has no label."""
    names = names or [str(place) for place in range(rows.shape[1])]
    return [names[place] if hot else None for place, hot in zip(rows.argmax(1), _is_hot(rows), strict=True)]


def flags(cells: Iterable[Any]) -> list[int]:
    """The cells of a one-hot column as 0 and 1, and 2 for anything else."""
    return [_FLAGS.get((text or "").lower(), 2) for text in label_texts(cells)]


def one_hot_names(columns: Sequence[str]) -> list[str] | None:
    """`label_cat` and `label_dog` stand for cat and dog. Columns that are only numbered count from 0."""
    if not all(columns) or (all(name.isdigit() for name in columns) and int(columns[0]) >= 64):
        return None
    shared = os.path.commonprefix(list(columns))
    numbered = all(name.removeprefix(shared.rstrip("0123456789")).isdigit() for name in columns)
    prefix = shared.rstrip("0123456789") if numbered else re.sub(r"[^_ .=:-]*$", "", shared)
    return [composed(name.removeprefix(prefix)) or name for name in columns]


def composed(name: str) -> str:
    """macOS spells é as two characters where other systems use one."""
    return unicodedata.normalize("NFC", name)


def _is_hot(rows: np.ndarray) -> np.ndarray:
    return ((rows == 1).sum(axis=1) == 1) & ((rows == 0).sum(axis=1) == rows.shape[1] - 1)


def _text(value: Any) -> str | None:
    text = (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()
    if value is None or text in _ABSENT:
        return None
    if _WHOLE.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number))
    return composed(text)
