"""Parquet, with pixels as columns, as lists, or as the encoded pictures that Hugging Face stores."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import DigitflowError
from .part import Fault, block_length
from .table import Kind, Rows, gather

_SAMPLED = 200
_PICTURES_AT_ONCE = 256


class Parquet:
    description = "Parquet"

    def __init__(self, name: str, path: Path) -> None:
        self.name, self._path = name, path
        with self._open() as file:
            self._schema, self.count = file.schema_arrow, file.metadata.num_rows
        self.names: list[str] = self._schema.names
        if repeated := [column for column, count in Counter(self.names).items() if count > 1]:
            raise DigitflowError(f"{name} has several columns named {repeated[0]}. Give each its own name.")

    def kind(self, column: int) -> Kind:
        kind = _storage(self._schema.field(column).type)
        if pa.types.is_struct(kind):
            return "picture" if kind.get_field_index("bytes") >= 0 else "text"
        if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
            return (
                "picture" if max(len(cell or b"") for cell in self._head(column).to_pylist()) > 40 else "text"
            )
        if _is_list(kind):
            while _is_list(kind):
                kind = kind.value_type
            return "list" if _is_number(kind) else "text"
        return "number" if _is_number(kind) else "empty" if pa.types.is_null(kind) else "text"

    def sample(self, column: int) -> list[Any]:
        kind = self.kind(column)
        if kind == "picture":
            return _contents(self._head(column))
        if kind == "list":
            return [_nested(cell) for cell in self._head(column).to_pylist() if cell]
        with self._open() as file:
            whole = file.read([self.names[column]]).column(0)
        cells = whole.take(np.arange(0, self.count, 1 + self.count // (2 * _SAMPLED))).to_pylist()
        return [math.nan if cell is None else float(cell) for cell in cells] if kind == "number" else cells

    def values(self, columns: Sequence[int]) -> np.ndarray:
        return np.asarray(next(self.rows(columns, [])).pixels)

    def class_names(self, column: int) -> list[str] | None:
        about = json.loads((self._schema.metadata or {}).get(b"huggingface", "{}"))
        return about.get("info", {}).get("features", {}).get(self.names[column], {}).get("names")

    def rows(self, pixels: Sequence[int], others: Sequence[int]) -> Iterator[Rows]:
        kind, length = self.kind(pixels[0]), len(pixels)
        wrong = [self._schema.field(each) for each in pixels if self.kind(each) not in ("number", "empty")]
        if wrong and len(pixels) > 1:
            raise DigitflowError(f"{self.name}, column {wrong[0].name}, holds {wrong[0].type}, not numbers.")
        if kind == "list":
            length = Counter(each.size for each in self.sample(pixels[0])).most_common(1)[0][0]
        step = _PICTURES_AT_ONCE if kind == "picture" else block_length(length)
        start = 0
        with self._open() as file:
            for batch in file.iter_batches(
                step, columns=[self.names[column] for column in (*pixels, *others)]
            ):
                origins = [f"{self.name} row {row:,}" for row in range(start, start + len(batch))]
                cells = {column: batch[self.names[column]].to_pylist() for column in others}
                if kind == "picture":
                    yield Rows(origins, _contents(batch[self.names[pixels[0]]]), cells)
                elif kind == "list":
                    values, faults = _lists(batch[self.names[pixels[0]]], length)
                    yield Rows(origins, values, cells, faults)
                else:
                    columns = [_numbers(batch[self.names[column]]) for column in pixels]
                    yield Rows(origins, np.array(columns).T, cells)
                start += len(batch)

    def _head(self, column: int) -> pa.Array:
        with self._open() as file:
            return next(file.iter_batches(32, columns=[self.names[column]])).column(0)

    @contextmanager
    def _open(self) -> Iterator[pq.ParquetFile]:
        try:
            with pq.ParquetFile(self._path, buffer_size=2**16, pre_buffer=False) as file:
                yield file
        except (pa.ArrowException, OSError) as error:
            raise DigitflowError(
                f"{self.name} is damaged or cut short ({error}). Fetch or save it again."
            ) from None


def _storage(kind: pa.DataType) -> Any:
    return getattr(kind, "storage_type", kind)


def _is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)


def _nested(cell: list[Any]) -> np.ndarray:
    try:
        return np.array(cell, np.float32)
    except ValueError:  # Its rows differ in length.
        return np.empty(0)


def _numbers(column: pa.Array) -> np.ndarray:
    """A null becomes NaN."""
    return (column.cast(pa.float32(), safe=False) if column.null_count else column).to_numpy(
        zero_copy_only=False
    )


def _contents(column: pa.Array) -> list[bytes | None]:
    return [cell["bytes"] if isinstance(cell, dict) else cell for cell in column.to_pylist()]


def _lists(column: pa.Array, length: int) -> tuple[np.ndarray, dict[int, Fault]]:
    values = getattr(column, "storage", column)
    ends = np.arange(len(column) + 1)
    while _is_list(values.type):
        lengths = values.value_lengths().fill_null(0).to_numpy()
        ends, values = np.concatenate([[0], lengths.cumsum()])[ends], values.flatten()
    return gather(np.split(_numbers(values), ends[1:-1]), length)
