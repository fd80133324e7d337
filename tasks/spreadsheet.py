"""CSV files whose cells stay text when a spreadsheet opens them."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠].|[\t\r\n]", re.DOTALL)
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def safe_cell(text: str) -> str:
    """Puts an apostrophe before what would run as a formula. Labels such as `-1` and `+` are kept."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def write_table(path: Path, rows: Iterable[Iterable[object]], encoding: str = "utf-8-sig") -> None:
    """By default with a byte order mark, without which Excel garbles accents."""
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows([safe_cell(str(cell)) for cell in row] for row in rows)
