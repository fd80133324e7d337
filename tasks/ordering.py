"""The order in which people expect names: 2 before 10, and -1 before 0."""

import re

_DIGITS = re.compile(r"([0-9]+)")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


def natural(name: str) -> tuple[float, str, str]:
    """A sort key that puts numbers first, by value, and then text."""
    value = float(name) if _NUMBER.fullmatch(name) else float("inf")
    return value, padded(name.casefold()), name


def padded(name: str) -> str:
    """A quicker key, for paths: the name with its numbers all of one length, and then as it is."""
    pieces = _DIGITS.split(name)
    pieces[1::2] = [digits.zfill(20) for digits in pieces[1::2]]
    return "".join(pieces) + "\0" + name
