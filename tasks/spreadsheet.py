"""CSV cells that stay text when a spreadsheet opens them."""

import re

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠].|[\t\r\n]", re.DOTALL)
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def safe_cell(text: str) -> str:
    """Puts an apostrophe before what would run as a formula. Labels such as `-1` and `+` are kept."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
