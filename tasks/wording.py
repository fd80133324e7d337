"""Counts and lists in messages."""

from collections.abc import Iterable, Sequence


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(names: Iterable[str], most: int = 3) -> str:
    """Such as `a, b, c and 4 more`."""
    names = list(names)
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def dimensions(lengths: Sequence[int]) -> str:
    return "×".join(map(str, lengths))
