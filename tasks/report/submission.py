"""Kaggle's submission.csv."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..spreadsheet import safe_cell, write_table
from .branches import Result
from .data import Data

_SCORER = "cnn"


@dataclass(frozen=True)
class Submission:
    rows: int | None
    """None when the scorer has no predictions, and so no file was written."""

    escaped: int = 0
    """How many cells gained an apostrophe, lest a spreadsheet run them. Kaggle would not match those."""


def write_submission(path: Path, data: Data, results: Sequence[Result]) -> Submission | None:
    """Does nothing unless the source had Kaggle's layout."""
    layout_file = data.folder / "submission.json"
    if not layout_file.exists():
        return None
    layout = json.loads(layout_file.read_bytes())
    result = next((result for result in results if result.name == _SCORER), None)
    if result is None:
        return Submission(None)
    (predicted,) = result.columns("unlabelled", "predicted")
    labels = [data.schema.classes[label] for label in predicted[layout["rows"]]]
    rows = [layout["header"], *zip(layout["ids"], labels, strict=True)]
    write_table(path, rows, "utf-8")  # A byte order mark would become part of the header.
    return Submission(len(labels), sum(safe_cell(cell) != cell for row in rows for cell in row))
