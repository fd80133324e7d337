"""Checks the facts about each image with Great Expectations. A failure stops all that follows."""

from pathlib import Path

from pydantic import Field

from ..stage import Section, Stage


class Validate(Section):
    tolerance: float = Field(
        0, ge=0, lt=1, description="The share of images that may be bad. They are set aside and listed."
    )
    suite: Path | None = Field(
        None, description="Your own Great Expectations suite over the per-image facts, as a JSON file."
    )


SECTIONS = {"validate": Validate}

STAGE = Stage(
    "validate",
    (f"{__name__}.verdict:run",),
    settings=("validate", "data.pixel_range", "classes"),
    reads={"read": ("facts.parquet", "reading.json")},
    publishes={"*.json": "validation", "*.csv": "validation"},
)
