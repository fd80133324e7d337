"""How a text file lays out its table: the separator, the decimal mark, and where the data begins."""

import csv
import io
import math
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ..errors import DigitflowError
from ..wording import counted

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}

_CHUNK = 2**21
_LONGEST_LINE = 2**26
_SAMPLED = 200
_SAMPLED_BYTES = 2**22
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_LIST = re.compile(r"[\[({\s]*([-+.0-9eE]+[\[\](){}\s,;]+){3}")
_GAP = re.compile(r"|nan|na|n/a|#n/a|null|none|\?|[+-]?inf", re.IGNORECASE)
_QUOTED = re.compile(r'"([^"]*(?:""[^"]*)*)"')


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: str

    width: int
    """The fields in a row."""

    header: list[str] | None

    start: int
    """The number of the first line of data."""

    sample: list[list[str]]
    """Rows of the right width, from all over the file."""

    count: int
    """About how many rows there are."""

    titles: int
    """How many lines above the table were passed over."""

    def __str__(self) -> str:
        decimal = " with decimal commas" if self.decimal == "," else ""
        header = "a header" if self.header else "no header"
        titles = f", {counted(self.titles, 'title line')} skipped" if self.titles else ""
        return f"separated by {SEPARATORS[self.separator]}{decimal}, {header}{titles}"


def find_dialect(name: str, path: Path, header: bool | None) -> Dialect | None:
    """None if the file has no rows."""
    lines, count = _sample(name, path)
    if not lines:
        return None
    separator = next((each for each in SEPARATORS if _commonest([line.count(each) for line in lines])), ",")
    rows = [row for line in lines if any(row := split(line, separator))]
    if not rows:
        return None
    width = _commonest([len(row) for row in rows])
    filled = _commonest([sum(map(bool, row)) for row in rows if len(row) == width])
    top = ((number, split(_text(line), separator)) for chunk in chunks(name, path) for number, line in chunk)
    titles, number, first = 0, 0, []
    for number, first in top:  # noqa: B007
        if any(first) and not _is_title(first, filled):
            break
        titles += any(first)
    rows = [row for row in rows if len(row) == width and not _is_title(row, filled)]
    others = [row for row in rows if row != first]
    has_header = _is_header(first, others) if header is None else header
    sample = others if has_header else rows
    has_commas = separator != "," and any("," in cell and is_number(cell) for row in sample for cell in row)
    names = _names(first, width, sample) if has_header else None
    return Dialect(
        separator, "," if has_commas else ".", width, names, number + has_header, sample, count, titles
    )


def chunks(name: str, path: Path) -> Iterator[list[tuple[int, bytes]]]:
    """Numbered lines, a few megabytes at a time, whatever ends them."""
    number, rest = 1, b""
    with path.open("rb") as file:
        file.seek(len(BOM_UTF8) if file.read(len(BOM_UTF8)) == BOM_UTF8 else 0)
        while text := rest + (more := file.read(_CHUNK)):
            # `readlines` is several times as quick, but takes no carriage return for the end of a line.
            lines = text.splitlines(keepends=True) if b"\r" in text else io.BytesIO(text).readlines()
            rest = lines.pop() if len(more) == _CHUNK else b""
            if len(rest) > _LONGEST_LINE:
                raise DigitflowError(f"{name} has a line longer than the limit, {_LONGEST_LINE:,} bytes.")
            yield list(enumerate(lines, number))
            number += len(lines)


def all_rows(name: str, path: Path, separator: str) -> list[list[str]]:
    """For a small table, such as a list of labels."""
    text = io.StringIO(utf8(name, path.read_bytes().removeprefix(BOM_UTF8)), newline="")
    try:
        rows = [
            [cell.strip() for cell in row]
            for row in csv.reader(text, delimiter=separator, skipinitialspace=True)
        ]
    except csv.Error as error:
        raise DigitflowError(
            f"Cannot read {name}: {error}. It may have a quote that is never closed."
        ) from None
    return [row for row in rows if any(row)]


def utf8(where: str, content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError:
        raise DigitflowError(f"{where} is not UTF-8 text. Save the file as “CSV UTF-8”.") from None


def split(line: str, separator: str) -> list[str]:
    """Unlike the csv module, this has no limit on a field, which may hold a whole image."""
    cut = str.split if separator == " " else lambda text: text.split(separator)
    if '"' not in line:
        return list(map(str.strip, cut(line)))
    quoted = iter(_QUOTED.findall(line))
    cells = cut(_QUOTED.sub("\0", line.replace("\0", "")))
    return [re.sub("\0", lambda _: next(quoted).replace('""', '"'), cell).strip() for cell in cells]


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_gap(cell: str) -> bool:
    return bool(_GAP.fullmatch(cell))


def is_list(cell: str) -> bool:
    return bool(_LIST.match(cell))


def to_number(cell: str) -> float:
    return float(cell.replace(",", ".")) if is_number(cell) else math.nan


def _text(line: bytes) -> str:
    return line.decode(errors="replace").strip("\r\n")


def _sample(name: str, path: Path) -> tuple[list[str], int]:
    """Lines from all over the file, and about how many it has."""
    size, head = path.stat().st_size, next(filter(None, chunks(name, path)), [])
    lines = [line for _, line in head if line.strip()]
    count = len(lines) * max(size, 1) // max(1, sum(len(line) for _, line in head))
    if size <= _CHUNK or not lines or not lines[0].endswith(b"\n"):
        lines = lines[:: 1 + len(lines) // (2 * _SAMPLED)]
    else:
        lines, wanted = [], max(8, min(_SAMPLED, _SAMPLED_BYTES * count // size))
        with path.open("rb") as file:
            for place in range(0, size, size // wanted):
                file.seek(place)
                file.readline(_LONGEST_LINE)
                lines.append(file.readline(_LONGEST_LINE))
    return [_text(line).strip(" ") for line in lines if line.strip()], count


def _commonest(values: Sequence[int]) -> int:
    """In a tie, the one that comes later, since a title or header comes first."""
    return Counter(reversed(values)).most_common(1)[0][0]


def _is_title(row: Sequence[str], filled: int) -> bool:
    """A short row of numbers is a faulty row, unless it is only two or three, as a line of counts is."""
    cells = [cell for cell in row if cell]
    if 2 * len(cells) > filled:
        return False
    numbers = sum(map(is_number, cells))
    return len(row) <= 3 or (numbers if len(cells) <= 3 else 2 * numbers) < len(cells)


def _is_header(first: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    cells = [cell for cell in first if not is_gap(cell)]
    if not cells or any(map(is_list, cells)):
        return False
    numbers = [to_number(cell) for cell in cells if is_number(cell)]
    if 2 * len(numbers) <= len(cells):
        return True
    if len(numbers) < 4:
        return False
    if sum(after - before == 1 for before, after in pairwise(numbers)) >= 0.7 * len(numbers):
        return True
    # pandas takes a first image for the header and writes its repeated values as 0, 0.1, 0.2 and so on.
    has_fractions = any("." in cell for row in others[:20] for cell in row)
    return bool(others) and not has_fractions and len(set(cells)) == len(cells) and "0.1" in cells


def _names(header: list[str], width: int, sample: Sequence[Sequence[str]]) -> list[str]:
    if header[0] == "#" and len(header) > width:  # numpy.savetxt makes the header a comment.
        header = header[1:]
    header = [header[0].removeprefix("# "), *header[1:]]
    if len(header) == width - 1 and any(row[-1] for row in sample):  # R leaves the row names unnamed.
        header = ["", *header]
    while len(header) > width and not header[-1]:
        header = header[:-1]
    spare = not any(any(row[len(header) :]) for row in sample)  # Rows may end in a separator.
    return header + [""] * (width - len(header)) if spare else header
