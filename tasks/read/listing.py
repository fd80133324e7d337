"""A small table that lies beside the images: their labels, or a sample submission."""

import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ..errors import DigitflowError
from ..wording import listed
from .dialect import all_rows, is_number
from .labels import flags, from_one_hot, is_one_hot, label_texts, likeliest_label, one_hot_names
from .names import is_id_name, words


@dataclass(frozen=True)
class Listing:
    name: str
    path: Path
    separator: str

    @cached_property
    def rows(self) -> list[list[str]]:
        """Of one width, from the header on. A title fills half as many cells as a row, or fewer."""
        rows = all_rows(self.name, self.path, self.separator)
        if self.separator == " " and _are_names(rows):
            return [[" ".join(row)] for row in rows]
        filled = [sum(map(bool, row)) for row in rows]
        usual = Counter(reversed(filled)).most_common(1)[0][0]
        is_pandas_header = usual == 2 and not rows[0][0]
        start = 0 if is_pandas_header else next(row for row, count in enumerate(filled) if 2 * count > usual)
        width = max(map(len, rows[start:]))
        return [row + [""] * (width - len(row)) for row in rows[start:]]

    @property
    def is_submission(self) -> bool:
        """Its labels are guesses or placeholders."""
        name = posixpath.basename(self.name).lower()
        return "submi" in name or bool({"predictions", "prediction", "preds"} & set(words(name)))

    def labels(
        self, header: Sequence[str], columns: Mapping[int, Sequence[str]], stated: str | None
    ) -> list[str | None] | None:
        """From the stated one of these columns, else the likeliest. None if they are all ids."""
        if stated and columns:
            places = {"first": min(columns), "last": max(columns)}
            places |= {header[column].casefold(): column for column in columns}
            if stated.casefold() not in places:
                raise DigitflowError(
                    f"data.label is {stated}, but the columns of {self.name} are {listed(header, 10)}."
                )
            return label_texts(columns[places[stated.casefold()]])
        left = [
            each for each in columns if not is_id_name(header[each]) and (header[each] or not any(header))
        ]
        if not left:
            return None
        if is_one_hot(hot := np.array([flags(columns[each]) for each in left]).T):
            return from_one_hot(hot, one_hot_names([header[each] for each in left]))
        return label_texts(columns[likeliest_label(self.name, header, left)])


def _are_names(rows: Sequence[Sequence[str]]) -> bool:
    """Lines such as `Ankle boot` recur whole, which those with an id or a file's name do not."""
    return 2 * len(set(map(tuple, rows))) <= len(rows) and not any(is_number(row[0]) for row in rows)
