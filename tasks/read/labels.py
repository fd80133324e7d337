"""Labels as text, the same whichever format held them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..errors import DigitflowError
from ..wording import counted, listed
from .names import common_start, label_rank

_WHOLE = re.compile(r"[+-]?[0-9]{1,15}(?!,000$)([.,]0+|([.,][0-9]+)?[eE][+-][0-9]{2})")
_FLAGS = {"0": 0, "1": 1, "false": 0, "true": 1}
_ABSENT = ("", "nan", "NaN", "<NA>", "#N/A")


def label_texts(values: Iterable[Any]) -> list[str | None]:
    """3, 3.0 and " 3" are one label. Other text, such as 007 or 1,000, is kept as it is."""
    values = list(values)
    texts = {value: _text(value) for value in set(values)}
    if "".join(filter(None, set(texts.values()) - {"NA"})).isdigit():  # Among numbers, NA is R's gap.
        texts = {value: None if text == "NA" else text for value, text in texts.items()}
    return [texts[value] for value in values]


def likeliest_label(table: str, names: Sequence[str], columns: Sequence[int]) -> int:
    """The one of these columns whose name sounds most like a label's."""
    best = best_named(names, columns)
    if len(best) > 1:
        choices = listed((names[column] or f"column {column + 1}" for column in best), 6)
        raise DigitflowError(
            f"The label of {table} could be {choices}.\nName its column with --set data.label=NAME."
        )
    return best[0]


def best_named(names: Sequence[str], columns: Sequence[int]) -> list[int]:
    highest = max(label_rank(names[column]) for column in columns)
    return [column for column in columns if label_rank(names[column]) == highest]


def rival_labels(images: str, labels: Iterable[str]) -> DigitflowError:
    return DigitflowError(
        f"The labels of {images} could be {listed(labels)}.\n"
        "Keep one, or choose its file with --set data.files=PATTERN,PATTERN."
    )


def mismatch(images: str, image_count: int, labels: str, label_count: int) -> str | None:
    if image_count == label_count:
        return None
    return f"{images} has {counted(image_count, 'image')}, but {labels} has {counted(label_count, 'label')}"


def is_one_hot(rows: np.ndarray) -> bool:
    """Nearly every row has a single 1 among 0s."""
    return rows.shape[1] > 1 and len(rows) > 0 and bool(_is_hot(rows).mean() >= 0.9)


def from_one_hot(rows: np.ndarray, names: Sequence[str] | None = None) -> list[str | None]:
    """A row with no 1, or with several, has no label."""
    names = names or [str(place) for place in range(rows.shape[1])]
    places: list[int] = rows.argmax(axis=1).tolist()
    return [names[place] if hot else None for place, hot in zip(places, _is_hot(rows), strict=True)]


def flags(cells: Iterable[Any]) -> list[int]:
    """The cells of a one-hot column as 0 and 1, and 2 for anything else."""
    return [_FLAGS.get((text or "").lower(), 2) for text in label_texts(cells)]


def one_hot_names(columns: Sequence[str]) -> list[str] | None:
    """`label_cat` and `label_dog` stand for cat and dog. Columns that are only numbered count from 0."""
    if not all(columns) or (all(name.isdigit() for name in columns) and int(columns[0]) >= 64):
        return None
    shared = "".join(common_start(columns))
    numbered = all(name.removeprefix(shared.rstrip("0123456789")).isdigit() for name in columns)
    prefix = shared.rstrip("0123456789") if numbered else re.sub(r"[^_ .=:-]*$", "", shared)
    return [composed(name.removeprefix(prefix)) or name for name in columns]


def composed(name: str) -> str:
    """One spelling for what looks the same. macOS, for one, writes é as two characters."""
    return unicodedata.normalize("NFC", name).replace("\N{NO-BREAK SPACE}", " ")


def _is_hot(rows: np.ndarray) -> np.ndarray:
    return ((rows == 1).sum(axis=1) == 1) & ((rows == 0).sum(axis=1) == rows.shape[1] - 1)


def _text(value: Any) -> str | None:
    text = (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()
    if value is None or text in _ABSENT:
        return None
    if _WHOLE.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number))
    return composed(text)
