"""The report's CSV files."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..spreadsheet import safe_cell


def write_table(path: Path, rows: Iterable[Sequence[object]], encoding: str = "utf-8") -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows([safe_cell(str(cell)) for cell in row] for row in rows)
