"""CSV and its kin. Lines are numbered and measured here, and pyarrow or NumPy parses them."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from ..errors import DigitflowError
from .dialect import Dialect, chunks, is_gap, is_list, is_number, split, to_number, utf8
from .eight_bit import parse_eight_bit
from .parallel import in_order
from .part import Fault
from .table import Kind, Rows, gather

_BRACKETS = str.maketrans("[](){},;", " " * 8)
_OPEN_QUOTE = "has an open quote, or a line break inside a cell"
_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")


class _Parsed(NamedTuple):
    values: np.ndarray

    cells: list[list[bytes]]
    """A list for each of the other columns."""

    faults: dict[int, Fault]


@dataclass
class Delimited:
    name: str
    path: Path
    dialect: Dialect
    names: list[str] = field(init=False)
    count: int = field(init=False)
    description: str = field(init=False)

    def __post_init__(self) -> None:
        self.names = self.dialect.header or [""] * self.dialect.width
        self.count, self.description = self.dialect.count, str(self.dialect)
        if len(self.names) != self.dialect.width:
            raise DigitflowError(
                f"The header of {self.name} has {len(self.names):,} fields, and its rows have "
                f"{self.dialect.width:,}. Correct the header, or remove it."
            )
        if grouped := _grouped_number(self.dialect.sample):
            raise DigitflowError(
                f"{self.name} has numbers such as {grouped}, whose mark may set off either thousands or "
                "decimals.\nSave it with no thousands separators."
            )

    def kind(self, column: int) -> Kind:
        cells = [row[column] for row in self.dialect.sample if not is_gap(row[column])]
        if not cells:
            return "empty"
        if 2 * sum(map(is_number, cells)) > len(cells):
            return "number"
        return "list" if 2 * sum(map(is_list, cells)) > len(cells) else "text"

    def sample(self, column: int) -> list[Any]:
        cells, kind = [row[column] for row in self.dialect.sample], self.kind(column)
        return list(map({"number": to_number, "list": _numbers}.get(kind, str), cells))

    def values(self, columns: Sequence[int]) -> np.ndarray:
        rows = [[row[column] for column in columns] for row in self.dialect.sample[:16]]
        numbers = {cell: to_number(cell) for cell in set().union(*rows)}
        return np.array([[numbers[cell] for cell in row] for row in rows])

    def class_names(self, column: int) -> None:
        return None

    def rows(self, pixels: Sequence[int], others: Sequence[int]) -> Iterator[Rows]:
        length = Counter(map(len, self.sample(pixels[0]))).most_common(1)[0][0] if len(pixels) == 1 else None
        parse = partial(self._parse, pixels=pixels, others=others, length=length)
        return (rows for rows in in_order(parse, chunks(self.name, self.path)) if rows)

    def _parse(
        self, chunk: list[tuple[int, bytes]], pixels: Sequence[int], others: Sequence[int], length: int | None
    ) -> Rows | None:
        numbers, lines, ragged = self._regular(chunk)
        if not lines:
            return None
        origins = [f"{self.name} line {number:,}" for number in numbers]
        if length:
            table = self._read(lines, pixels, others, pa.binary())
            values, faults = gather([_numbers(_loose(cell)) for cell in table.column(0).to_pylist()], length)
            parsed = _Parsed(values, _cells(table, others), faults)
        else:
            parsed = self._read_eight_bit(lines, pixels, others) or self._read_numbers(lines, pixels, others)
        cells = {
            column: [
                None if row in ragged else utf8(origins[row], cell).strip() for row, cell in enumerate(own)
            ]
            for column, own in zip(others, parsed.cells, strict=True)
        }
        return Rows(origins, parsed.values, cells, parsed.faults | ragged)

    def _regular(self, chunk: list[tuple[int, bytes]]) -> tuple[list[int], list[bytes], dict[int, Fault]]:
        """The lines that hold data, with their numbers. A line of zeros stands in for a ragged one."""
        dialect, separator = self.dialect, self.dialect.separator.encode()
        numbers, lines, faults = [], [], {}
        first_name = next(filter(None, self.names), "").encode()
        for number, line in chunk:
            # Joining files end to end repeats their byte order mark and their header.
            line = line.removeprefix(BOM_UTF8)
            if number < dialect.start or not line.lstrip(separator + b' "\t\r\n'):
                continue
            if separator == b" ":
                line = b" ".join(line.split()) + b"\n"
            is_plain = b'"' not in line
            width = line.count(separator) + 1 if is_plain else len(split(_loose(line), dialect.separator))
            if first_name and first_name in line[:80] and self._is_header(line):
                continue
            is_open = not is_plain and line.count(b'"') % 2 == 1
            if width != dialect.width or is_open:
                line = self._mended(line) if is_plain else None
            if line is None:
                detail = _OPEN_QUOTE if is_open else f"has {width:,} fields, the others {dialect.width:,}"
                faults[len(lines)] = Fault("ragged", detail)
                line = separator.join([b"0"] * dialect.width) + b"\n"
            numbers.append(number)
            lines.append(line)
        return numbers, lines, faults

    def _is_header(self, line: bytes) -> bool:
        last = next(filter(None, reversed(self.names)))
        return last.encode() in line[-80:] and split(_loose(line), self.dialect.separator) == self.names

    def _mended(self, line: bytes) -> bytes | None:
        """A row may have more or fewer separators at its end than the others, where they part nothing."""
        separator, width = self.dialect.separator.encode(), self.dialect.width
        fields = line.rstrip(separator + b" \r\n").split(separator)
        if len(fields) > width or any(any(row[len(fields) :]) for row in self.dialect.sample):
            return None
        return separator.join(fields + [b""] * (width - len(fields))) + b"\n"

    def _read_eight_bit(
        self, lines: list[bytes], pixels: Sequence[int], others: Sequence[int]
    ) -> _Parsed | None:
        """For pixels that lie side by side, in lines with no quotes."""
        start, stop, separator = pixels[0], pixels[0] + len(pixels), self.dialect.separator.encode()
        is_likely = all(map(str.isdigit, self.dialect.sample[0][start:stop]))
        if not is_likely or list(pixels) != list(range(start, stop)) or any(b'"' in line for line in lines):
            return None
        heads = [line.rstrip(b"\r\n").split(separator, start) for line in lines]
        tails = [head[-1].rsplit(separator, self.dialect.width - stop) for head in heads]
        values = parse_eight_bit([tail[0] for tail in tails], len(pixels))
        cells = [
            [head[column] for head in heads]
            if column < start
            else [tail[column - stop + 1] for tail in tails]
            for column in others
        ]
        return None if values is None else _Parsed(values, cells, {})

    def _read_numbers(self, lines: list[bytes], pixels: Sequence[int], others: Sequence[int]) -> _Parsed:
        """Cells are taken one by one only to name those that are no numbers."""
        with suppress(pa.ArrowInvalid):
            table = self._read(lines, pixels, others, pa.float32())
            batches = table.select(range(len(pixels))).to_batches()
            values = np.concatenate([each.to_tensor().to_numpy() for each in batches])
            return _Parsed(values, _cells(table, others), {})
        table = self._read(lines, pixels, others, pa.binary())
        values, faults = np.zeros((len(table), len(pixels)), np.float32), {}
        for place, column in reversed(list(enumerate(pixels))):
            coded = table.column(place).combine_chunks().dictionary_encode()
            cells = [_loose(cell).strip() for cell in coded.dictionary.to_pylist()]
            codes = coded.indices.to_numpy()
            values[:, place] = np.array([to_number(cell) for cell in cells])[codes]
            for row in np.flatnonzero(np.isnan(values[:, place])).tolist():
                where = self.names[column] or column + 1
                faults[row] = Fault("missing", f"column {where}: {cells[codes[row]][:40] or 'empty'}")
        return _Parsed(values, _cells(table, others), faults)

    def _read(
        self, lines: list[bytes], pixels: Sequence[int], others: Sequence[int], kind: pa.DataType
    ) -> pa.Table:
        text = b"".join(lines)
        names = [f"f{column}" for column in range(self.dialect.width)]
        types = {f"f{column}": kind for column in pixels} | {f"f{column}": pa.binary() for column in others}
        return csv.read_csv(
            pa.py_buffer(text),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1),
            csv.ParseOptions(delimiter=self.dialect.separator),
            csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                decimal_point=self.dialect.decimal,
                null_values=[],
            ),
        )


def _cells(table: pa.Table, columns: Sequence[int]) -> list[list[bytes]]:
    return [table[f"f{column}"].to_pylist() for column in columns]


def _grouped_number(rows: Sequence[Sequence[str]]) -> str | None:
    """One such as 12,850, if the pixels are a mix of only those and plain whole numbers."""
    rows = [row[2:-2] for row in rows]  # Less the id and the label.
    marked = [cell for cell in set().union(*rows) if is_number(cell) and not cell.lstrip("+-").isdigit()]
    if len(marked) < 5 or not all(map(_GROUPED.fullmatch, marked)):
        return None
    return max(marked) if any(cell.isdigit() for row in rows for cell in row) else None


def _loose(content: bytes) -> str:
    return content.decode(errors="replace")


def _numbers(cell: str) -> np.ndarray:
    """A list such as `[0, 3, 255]` or `0 3 255`."""
    if items := cell.translate(_BRACKETS).strip():
        with suppress(ValueError):
            return np.loadtxt([items], np.float32, comments=None, ndmin=1)
    return np.array([to_number(item) for item in items.split()], np.float32)
