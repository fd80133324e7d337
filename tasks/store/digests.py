"""Digests of values and of files, hashing a file again only when it may have changed."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .files import write_whole

SECOND = 1_000_000_000
CLOCK_TICK = SECOND // 50


def digest_value(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def digest_file(path: str | Path) -> str:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path apiece is slow for many files)
        digest = hashlib.sha256()
        while block := file.read(1 << 20):
            digest.update(block)
        return digest.hexdigest()


@dataclass(frozen=True)
class Snapshot:
    """Files as they were when hashed."""

    folder: Path
    digests: Mapping[str, str]
    stamps: Mapping[str, list[int]]

    def changed(self) -> list[str]:
        """The files that were touched since, even if they were then put back."""
        now = _stamps(self.folder, self.stamps)
        return [name for name, stamp in self.stamps.items() if now.get(name) != stamp]


def take_snapshot(
    folder: Path, names: Iterable[str], memo: Path | None, pulse: Callable[[], None] = lambda: None
) -> Snapshot:
    """Hash those of the files that exist. `memo` remembers the digests from one call to the next."""
    known = read_memo(memo) if memo else {}
    stamps = _stamps(folder, names)
    fresh = [name for name, stamp in stamps.items() if known.get(name, [None])[0] != stamp]
    _outwait_clock(stamps[name] for name in fresh)
    for name in fresh:
        pulse()
        known[name] = [stamps[name], digest_file(f"{folder}/{name}")]
    if fresh and memo:
        write_memo(memo, {name: known[name] for name in stamps})
    return Snapshot(folder, {name: known[name][1] for name in stamps}, stamps)


def read_memo(path: Path) -> dict[str, Any]:
    """A memo only saves time, so one that is missing or damaged counts as empty."""
    try:
        seal, _, body = path.read_bytes().partition(b"\n")
    except OSError:
        return {}
    return json.loads(body) if hashlib.sha256(body).hexdigest().encode() == seal else {}


def write_memo(path: Path, content: Mapping[str, Any]) -> None:
    body = json.dumps(content).encode()
    with suppress(OSError):
        if path.parent.is_dir():  # Planning against a store that does not exist must not create it.
            write_whole(path, hashlib.sha256(body).hexdigest().encode() + b"\n" + body)


def _stamps(folder: Path, names: Iterable[str]) -> dict[str, list[int]]:
    # The change time and inode catch tools that restore the modification time, such as `cp -p` and rsync.
    stamps: dict[str, list[int]] = {}
    root = str(folder)
    for name in names:
        try:
            status = os.stat(f"{root}/{name}")  # noqa: PTH116
        except (FileNotFoundError, NotADirectoryError):
            continue
        stamps[name] = [status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino]
    return stamps


def _outwait_clock(stamps: Iterable[list[int]]) -> None:
    """Two writes within one tick of the file system's clock share a stamp, so hash only after that tick."""
    newest = max((max(stamp[:2]) for stamp in stamps), default=0)
    tick = CLOCK_TICK if newest % SECOND else 2 * SECOND
    time.sleep(min(max(newest + tick - time.time_ns(), 0), tick) / SECOND)
