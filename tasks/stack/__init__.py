"""Settles the splits, and writes them as tensors and as Parquet."""

from pydantic import Field

from ..stage import Section, Stage


class Stack(Section):
    tuning: bool = Field(
        False,
        description="Leave the scored split out, and score on a validation split carved from train instead.",
    )


SECTIONS = {"stack": Stack}

STAGE = Stage(
    "stack",
    (f"{__name__}.assemble:run",),
    settings=("stack",),
    reads={"validate": ("accepted.*",)},
    publishes={"dataset.json": "dataset", "summary.json": "dataset"},
)
