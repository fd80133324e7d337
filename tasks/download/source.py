"""A look at the source as it is now, taken on every run, to tell whether it has changed."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from ..errors import DigitflowError, UsageError, nearest
from ..store.digests import Snapshot, digest_value, take_snapshot
from ..store.marker import MARKER
from ..urls import is_url, redact, reveal
from .catalogue import CATALOGUE, EMBEDDED, Link
from .clutter import is_clutter


@dataclass(frozen=True)
class Source:
    identity: str
    """Changes whenever the content may have. It holds no secret, and goes in the key."""

    request: Mapping[str, Any]
    """What the computation needs to fetch it."""

    snapshot: Snapshot | None = None
    """A local source's files."""

    unverifiable: bool = False
    """True if nothing short of downloading it shows whether it has changed."""


def is_local(source: str) -> bool:
    return source not in CATALOGUE and not is_url(source)


def inspect(
    source: str, checksum: str | None, timeout: float, memo: Callable[[str], Path], pulse: Callable[[], None]
) -> Source:
    check_source(source)
    if listing := CATALOGUE.get(source):
        return _pinned(listing.links) if listing.links else _local(EMBEDDED, memo, pulse)
    if not is_url(source):
        return _local(Path(source), memo, pulse)
    url = reveal(source)
    # Network libraries are slow to import, and most runs need none.
    if url.startswith("s3://"):
        etags = import_module(".bucket", __package__).survey(url)
        return Source(digest_value(etags), {"bucket": url, "etags": etags})
    if checksum:
        return _pinned((Link(url, checksum),))
    version, identity = import_module(".web", __package__).survey(url, timeout)
    return Source(
        digest_value([identity, version]), {"links": [Link(url)], "version": version}, None, not version
    )


def check_source(source: str) -> None:
    if is_url(source) and not source.lower().startswith(("http://", "https://", "s3://")):
        raise UsageError(f"Cannot fetch {redact(source)}: a URL must begin with https://, http:// or s3://.")
    if is_local(source) and not (Path(source).is_file() or Path(source).is_dir()):
        hint = nearest(Path(source).name, CATALOGUE)
        raise UsageError(f"{source} is not a file, a folder or a name in the catalogue. {hint}")


def _pinned(links: tuple[Link, ...]) -> Source:
    files = [(redact(link.url).partition("?")[0].rpartition("/")[2], link.checksum) for link in links]
    return Source(digest_value(files), {"links": links})


def _local(path: Path, memo: Callable[[str], Path], pulse: Callable[[], None]) -> Source:
    if (path / MARKER).exists():
        raise UsageError(f"{path} is a digitflow store, not a source. Keep the store in a folder of its own.")
    folder = path if path.is_dir() else path.parent
    try:
        names = file_names(path) if path.is_dir() else [path.name]
        snapshot = take_snapshot(folder, names, memo(f"source-{digest_value(str(path))[:16]}"), pulse)
    except OSError as error:
        raise DigitflowError(f"Cannot read {error.filename}: {error.strerror}.") from None
    if not names:
        raise DigitflowError(f"The folder {path} has no files.")
    if lost := [name for name in names if name not in snapshot.digests]:
        raise DigitflowError(f"{folder / lost[0]} is a link to a file that is not there. Mend or remove it.")
    return Source(digest_value(snapshot.digests), {"snapshot": snapshot}, snapshot)


def file_names(folder: Path) -> list[str]:
    """Through links but not round a loop of them, and leaving out stores. A broken link counts as a file."""
    return sorted(_walk(str(folder), "", (os.path.realpath(folder),)))


def _walk(folder: str, prefix: str, ancestors: tuple[str, ...]) -> list[str]:
    with os.scandir(folder) as scan:
        items = [item for item in scan if not is_clutter(item.name)]
    if any(item.name == MARKER for item in items):
        return []
    names: list[str] = []
    for item in items:
        if item.is_dir():
            if (real := os.path.realpath(item.path)) not in ancestors:
                names += _walk(item.path, f"{prefix}{item.name}/", (*ancestors, real))
        elif item.is_file() or not Path(item).exists():
            names.append(prefix + item.name)
    return names
