"""One cached result: a folder of files, and the manifest that vouches for them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Self

from .digests import Snapshot, digest_value
from .keys import Key

MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    key: Key
    files: Mapping[str, str]
    facts: Mapping[str, Any]
    etags: Mapping[str, str] = field(default_factory=dict)
    """In a bucket, what it called each file when the file was stored."""

    def encode(self) -> bytes:
        body = vars(self) | {"key": self.key.parts}
        return json.dumps(body | {"seal": digest_value(body)}, indent=1).encode()

    @classmethod
    def decode(cls, content: bytes | None) -> Self | None:
        """None if it is missing or damaged."""
        try:
            body = dict(json.loads(content or b""))
        except (ValueError, TypeError):
            return None
        if body.pop("seal", None) != digest_value(body):
            return None
        return cls(Key(**body.pop("key")), **body)


@dataclass(frozen=True)
class Entry:
    manifest: Manifest
    snapshot: Snapshot

    @property
    def folder(self) -> Path:
        return self.snapshot.folder

    @property
    def address(self) -> str:
        return self.manifest.key.address

    def matching(self, patterns: Iterable[str] | None) -> Mapping[str, str]:
        """The digests of the files that match any pattern, or of all of them."""
        files = self.manifest.files
        if patterns is None:
            return files
        return {name: files[name] for name in files if any(fnmatchcase(name, each) for each in patterns)}

    def read_json(self, name: str) -> Any:
        return json.loads((self.folder / name).read_bytes())


@dataclass(frozen=True)
class Miss:
    damage: str | None = None
    """What is wrong with the entry, if there is one."""


@dataclass(frozen=True)
class Selection:
    """The part of an entry that is in a stage's key. Any other file could go stale, so it is refused."""

    entry: Entry
    patterns: tuple[str, ...]

    def __truediv__(self, name: str) -> Path:
        if not any(fnmatchcase(name, pattern) for pattern in self.patterns):
            raise LookupError(f"{name} is not among the files that this stage declares: {self.patterns}")
        return self.entry.folder / name
