"""Writing and removing files so that a crash leaves either the old state or the new one."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def aside(path: Path) -> Iterator[Path]:
    """A temporary name that replaces `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        yield partial
        _allow_removal(path)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with aside(path) as partial:
        partial.write_bytes(content)


def list_files(folder: Path) -> list[str]:
    names: list[str] = []
    for parent, _, files in os.walk(folder):
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        names += [prefix + name for name in files]
    return sorted(names)


def remove_files(folder: Path, names: Iterable[str]) -> None:
    """Remove these files and the folders that this empties. Anything else stays."""
    for name in names:
        _allow_removal(folder / name)
        (folder / name).unlink(missing_ok=True)
    for parent, _, _ in os.walk(folder, topdown=False):
        with suppress(OSError):
            Path(parent).rmdir()


def remove_folder(folder: Path) -> None:
    if folder.exists():
        for name in list_files(folder) if os.name == "nt" else ():
            _allow_removal(folder / name)
        shutil.rmtree(folder)


def is_held(lock: Path) -> bool:
    """Whether a living process holds this lock. The system frees it when its holder dies."""
    if not lock.exists():
        return False
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


def _allow_removal(path: Path) -> None:
    if os.name == "nt" and path.is_file():  # Windows will not remove a read-only file.
        path.chmod(stat.S_IWRITE)
