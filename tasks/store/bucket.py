"""A store in an S3 bucket. Stages work on a local copy of what they need; the bucket is the truth."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from filelock import Timeout
from platformdirs import user_cache_path

from ..s3 import connect, list_objects, plain_errors
from .digests import digest_value, take_snapshot
from .entry import MANIFEST, Manifest
from .files import remove_folder, write_whole
from .folder import CACHE, Store, first_damage


class BucketStore(Store):
    def __init__(self, url: str) -> None:
        self._files, self._prefix = connect(url)
        super().__init__(user_cache_path("digitflow") / "stores" / digest_value(url)[:16], url)

    def read(self, path: str) -> bytes | None:
        with plain_errors(self.location), suppress(FileNotFoundError):
            return self._files.cat_file(f"{self._prefix}/{path}")
        return None

    def write(self, path: str, content: bytes) -> None:
        with plain_errors(self.location):
            self._files.pipe_file(f"{self._prefix}/{path}", content)
        write_whole(self.root / path, content)

    def glob(self, pattern: str) -> list[str]:
        found = [self._prefix]
        with plain_errors(self.location):
            for part in pattern.split("/"):  # A level at a time, so as not to list every file in the cache.
                found = [str(path) for parent in found for path in self._files.glob(f"{parent}/{part}")]
        return sorted(path.removeprefix(f"{self._prefix}/") for path in found)

    def sizes(self, folder: str) -> dict[str, int]:
        return {name: found["size"] for name, found in self._list(folder).items()}

    def share(self, folder: str, names: Iterable[str]) -> Mapping[str, str]:
        names = list(names)
        with plain_errors(self.location):
            if names:
                self._files.put([str(self.root / folder / name) for name in names], self._keys(folder, names))
        return self._etags(folder, names)

    def unshare(self, folder: str, names: Iterable[str]) -> None:
        with plain_errors(self.location):
            for key in self._keys(folder, names):
                self._files.rm_file(key)

    def fetch(self, folder: str, digests: Mapping[str, str]) -> Path:
        local = self.root / folder
        with self.lock(f"copy-{folder}"):
            have = take_snapshot(local, digests, self.memo(folder)).digests
            wanted = [name for name, digest in digests.items() if have.get(name) != digest]
            for name in wanted:
                (local / name).parent.mkdir(parents=True, exist_ok=True)
                (local / name).unlink(missing_ok=True)
            with plain_errors(self.location):
                if wanted:
                    self._files.get(self._keys(folder, wanted), [str(local / name) for name in wanted])
        return local

    def shared_damage(self, manifest: Manifest) -> str | None:
        return first_damage(manifest.etags, self._etags(f"{CACHE}/{manifest.key.address}", manifest.files))

    def trim_copies(self) -> None:
        for folder in self.root.glob(f"{CACHE}/*/*"):
            address = f"{folder.parent.name}/{folder.name}"
            with suppress(Timeout), self.lock(address).acquire(timeout=0):
                if self.read(f"{CACHE}/{address}/{MANIFEST}") is None:
                    remove_folder(folder)

    def link(self, path: str, target: str) -> None:
        self.write(f"{path}.txt", target.encode())
        super().link(path, target)

    def linked(self, path: str) -> str | None:
        target = self.read(f"{path}.txt")
        return target.decode().rpartition("/")[2] if target else None

    def _keys(self, folder: str, names: Iterable[str]) -> list[str]:
        return [f"{self._prefix}/{folder}/{name}" for name in names]

    def _list(self, folder: str) -> dict[str, dict]:
        with plain_errors(self.location):
            return list_objects(self._files, f"{self._prefix}/{folder}")

    def _etags(self, folder: str, names: Iterable[str]) -> dict[str, str]:
        found = self._list(folder)
        return {name: found[name]["ETag"] for name in names if name in found}
