"""Python's cycle collector scans the whole heap again and again while many lasting objects are being made."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 200_000  # Between collections. The default is 700 or 2,000.


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """For importing large libraries and listing many files, which it would slow by about a fifth."""
    found = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS, *found[1:])
    try:
        yield
    finally:
        gc.set_threshold(*found)
