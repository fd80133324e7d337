"""The order in which people expect names: 2 before 10, and -1 before 0."""

import re

_DIGITS = re.compile(r"[0-9]+")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


def natural(name: str) -> tuple[float, str, str]:
    """A sort key that puts numbers first, by value, and then text."""
    value = float(name) if _NUMBER.fullmatch(name) else float("inf")
    return value, _DIGITS.sub(lambda digits: digits[0].zfill(20), name.casefold()), name
