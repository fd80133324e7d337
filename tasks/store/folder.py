"""A store in a folder. artifacts/README.md describes its layout."""

import json
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import DigitflowError, UsageError
from .code import CodeIndex
from .digests import take_snapshot
from .entry import MANIFEST, Entry, Manifest, Miss
from .files import aside, list_files, remove_folder, write_whole
from .keys import Key
from .marker import FORMAT, MARKER

if sys.platform == "win32":
    from _winapi import CreateJunction

CACHE = "_cache"
WORK = "_work"
READ_ONLY = stat.S_IRUSR | stat.S_IRGRP | stat.S_IROTH


class Store:
    def __init__(self, root: Path, location: str | None = None) -> None:
        self.root = root
        self.location = location or str(root)
        if root.exists() and not root.is_dir():
            raise UsageError(f"The store {root} is a file. Name a folder with --store.")
        try:
            found = int(json.loads(self.read(MARKER) or b"{}").get("format", FORMAT))
        except (ValueError, AttributeError, TypeError):
            raise UsageError(f"{self.location}/{MARKER} is damaged. Delete it to use this store.") from None
        if found > FORMAT:
            raise UsageError(
                f"The store {self.location} has format {found}, and this digitflow reads up to {FORMAT}. "
                "Upgrade digitflow, or name another store with --store."
            )

    def create(self) -> None:
        if self.read(MARKER) is None:
            self.write(MARKER, json.dumps({"format": FORMAT}).encode())
        (self.root / WORK / "memos").mkdir(parents=True, exist_ok=True)

    # Documents, by their path in the store. A store in a bucket overrides these.

    def read(self, path: str) -> bytes | None:
        try:
            return (self.root / path).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write(self, path: str, content: bytes) -> None:
        write_whole(self.root / path, content)

    def glob(self, pattern: str) -> list[str]:
        return sorted(path.relative_to(self.root).as_posix() for path in self.root.glob(pattern))

    def sizes(self, folder: str) -> dict[str, int]:
        return {name: (self.root / folder / name).lstat().st_size for name in list_files(self.root / folder)}

    def share(self, folder: str, names: Iterable[str]) -> Mapping[str, str]:
        """Make local files visible to other machines, and give their ETags. In a folder they already are."""
        return {}

    def unshare(self, folder: str, names: Iterable[str]) -> None:
        """Undo `share`."""

    def fetch(self, folder: str, digests: Mapping[str, str]) -> Path:
        """The local folder that holds these shared files."""
        return self.root / folder

    def trim_copies(self) -> None:
        """Drop local copies of entries that are no longer shared. A folder keeps no copies."""

    def link(self, path: str, target: str) -> None:
        """Point `path`, in one step, at a folder given relative to its parent."""
        link = self.root / path
        if link.is_dir() and link.resolve() == link.parent.resolve() / link.name:
            raise DigitflowError(f"{link} is a folder where digitflow keeps a link. Move it away.")
        if sys.platform == "win32":  # A symbolic link needs a privilege there, and a junction does not.
            with suppress(FileNotFoundError):
                link.rmdir()
            CreateJunction(str(link.parent / target), str(link))
        else:
            with aside(link) as partial:
                partial.symlink_to(target, target_is_directory=True)

    def linked(self, path: str) -> str | None:
        """The name of the folder that `path` points at."""
        try:
            return (self.root / path).readlink().name
        except OSError:
            return None

    # Entries, by their address: STAGE/DIGEST.

    def manifest(self, address: str) -> Manifest | None:
        manifest = Manifest.decode(self.read(f"{CACHE}/{address}/{MANIFEST}"))
        return manifest if manifest and manifest.key.address == address else None

    def find(self, address: str) -> Entry | Miss:
        folder = self.root / CACHE / address
        if (manifest := self.manifest(address)) is None:
            return Miss(f"{MANIFEST} is missing or altered" if folder.exists() else None)
        if damage := self.shared_damage(manifest):
            return Miss(damage)
        self.fetch(f"{CACHE}/{address}", manifest.files)
        snapshot = take_snapshot(folder, manifest.files, self.memo(f"{CACHE}/{address}"))
        return (
            Miss(damage)
            if (damage := first_damage(manifest.files, snapshot.digests))
            else Entry(manifest, snapshot)
        )

    def shared_damage(self, manifest: Manifest) -> str | None:
        """What is wrong with the copy of an entry that other machines see, if that is another copy."""
        return None

    @contextmanager
    def building(self, address: str, waiting: Callable[[], None]) -> Iterator[Path]:
        """Lock an entry, calling `waiting` while another process has it, and give an empty folder for it."""
        lock = self.lock(address)
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.2)
            except Timeout:
                waiting()
        folder = self.work("building", address)
        try:
            remove_folder(folder)
            folder.mkdir(parents=True)
            yield folder
        finally:
            try:
                remove_folder(folder)
            finally:
                lock.release()

    def publish(self, key: Key, built: Path, facts: Mapping[str, Any]) -> Entry:
        """Make a built folder the entry for `key`. The caller is inside `building`."""
        path = f"{CACHE}/{key.address}"
        standing, previous = self.find(key.address), self.manifest(key.address)
        names = list_files(built)
        for name in names:
            os.chmod(f"{built}/{name}", os.stat(f"{built}/{name}").st_mode & READ_ONLY)  # noqa: PTH101, PTH116
        files = take_snapshot(built, names, self.memo(path)).digests
        same = previous is not None and previous.files == files
        if previous and same and isinstance(standing, Miss):
            facts = previous.facts  # A repair restores the entry as it was, so nothing after it is redone.
        manifest = Manifest(key, files, facts)
        if not (same and isinstance(standing, Entry)):  # Otherwise leave the files be: they may be in use.
            (built / MANIFEST).write_bytes(manifest.encode())
            self._swap(built, self.root / path)
        etags = self.share(path, names)
        self.write(f"{path}/{MANIFEST}", Manifest(key, files, facts, etags).encode())
        for kind in ("checkpoints", "rejected"):
            remove_folder(self.work(kind, key.address))
        return Entry(manifest, take_snapshot(self.root / path, names, self.memo(path)))

    def keep_rejected(self, address: str, built: Path) -> Path:
        """Keep what a stage wrote about the input that it refused, outside the cache."""
        folder = self.work("rejected", address)
        self._swap(built, folder)
        return folder

    def _swap(self, new: Path, folder: Path) -> None:
        old = new.with_name(f"{new.name}.old")
        remove_folder(old)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):
            folder.rename(old)
        new.rename(folder)
        remove_folder(old)

    # This machine's working files.

    def work(self, kind: str, name: str) -> Path:
        return self.root / WORK / kind / name.replace("/", "-")

    def memo(self, name: str) -> Path:
        return self.work("memos", name)

    def lock(self, name: str) -> FileLock:
        return FileLock(self.work("locks", name), thread_local=False)

    @cached_property
    def code(self) -> CodeIndex:
        return CodeIndex(self.memo("code"))


def first_damage(expected: Mapping[str, str], found: Mapping[str, str]) -> str | None:
    for name, digest in expected.items():
        if found.get(name) != digest:
            return f"{name} is {'altered' if name in found else 'missing'}"
    return None
