"""The stacked dataset, as the report looks things up in it."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from ..dataset import SPLITS, load_schema, load_split
from ..figures.tiles import picture
from ..job import Folder
from .embed import thumbnail_uri


class Data:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.schema = load_schema(folder)
        self.summary: dict[str, Any] = json.loads((folder / "summary.json").read_bytes())
        self.scored: str = self.summary["scored"]
        self.splits = {name: load_split(folder, name) for name in SPLITS}

    def thumbnail(self, split: str, index: int) -> str:
        return thumbnail_uri(picture(self.schema.to_unit(self.splits[split].images[index])))

    def origins(self, split: str, indices: Sequence[int] | np.ndarray) -> list[str]:
        """Where in the source each of these images came from."""
        wanted = [int(index) for index in indices]
        if not wanted:
            return []
        filters = [("split", "=", split), ("index", "in", wanted)]
        table = pq.read_table(self.folder / "origins.parquet", columns=["index", "origin"], filters=filters)
        found = {row["index"]: row["origin"] for row in table.to_pylist()}
        return [found[index] for index in wanted]
