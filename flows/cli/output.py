"""Plain text for the terminal."""

import re
from collections.abc import Sequence
from typing import TextIO


def printable(text: str) -> str:
    """With any control characters in a user's names spelled out, so that the terminal does not obey them."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)


def say(text: str = "", file: TextIO | None = None) -> None:
    print(
        f"{printable(text)}\n", end="", file=file, flush=True
    )  # One write, so that threads do not interleave.


def say_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def size_text(size: float) -> str:
    return f"{size / 1e9:.2f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
