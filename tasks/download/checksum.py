"""Checking a file against a published checksum."""

import hashlib
from pathlib import Path

from ..errors import DigitflowError
from .catalogue import Link


def verify(path: Path, link: Link, shown: str) -> None:
    size = path.stat().st_size
    if link.size is not None and size != link.size:
        raise _mismatch(shown, f"{size:,} bytes", f"{link.size:,} bytes")
    if link.checksum is None:
        return
    algorithm, _, expected = link.checksum.lower().partition(":")
    digest = hashlib.new(algorithm, usedforsecurity=False)
    with path.open("rb") as file:
        if link.hashed_bytes:
            digest.update(file.read(link.hashed_bytes))
        else:
            hashlib.file_digest(file, lambda: digest)
    if digest.hexdigest() != expected:
        raise _mismatch(shown, f"{algorithm}:{digest.hexdigest()}", link.checksum)


def _mismatch(shown: str, found: str, expected: str) -> DigitflowError:
    return DigitflowError(
        f"{shown} does not match its checksum, so nothing was cached.\n"
        f"  expected {expected}\n  found    {found}\n"
        "The file was damaged or has been replaced. If the new one is right, give its download.checksum."
    )
