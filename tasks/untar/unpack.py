"""Unpacks every archive in the source, and those inside them, within the limits."""

import filecmp
import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO

from ..download.clutter import is_clutter
from ..errors import DigitflowError
from ..job import Job, Progress
from ..unpacked import File, is_picture, save_index
from .archives import Member, is_packed, members, plain_errors, without_suffix

_DEEPEST = 4
_CHUNK = 2**20

# Deflate's best is about 1,000 to 1, on nothing but zeros. Sparse digits as text reach about 100.
_MOST_GROWTH = 500
_ANY_GROWTH_BELOW = 2**28


def run(job: Job) -> None:
    unpack(
        job.source, job.out, job.settings["data.max_gigabytes"], job.settings["data.max_files"], job.progress
    )


def unpack(
    source: Mapping[str, Path], out: Path, gigabytes: float, most_files: int, progress: Progress
) -> None:
    packed = [name for name, path in source.items() if is_packed(name, path)]
    room = _Room(gigabytes, most_files, sum(source[name].stat().st_size for name in packed), progress)
    with (out / "pictures.bin").open("wb") as pictures:
        unpacker = _Unpacker(source, out, pictures, room)
        for name in packed:
            unpacker.open(name, source[name], "" if len(source) == 1 else without_suffix(name))
    save_index(out, packed, unpacker.files)


class _Room:
    """Counts what is unpacked, and refuses more than the limits allow."""

    def __init__(self, gigabytes: float, most_files: int, packed_bytes: int, progress: Progress) -> None:
        self._gigabytes, self._most_files, self._progress = gigabytes, most_files, progress
        self._packed = packed_bytes
        self._files = self._bytes = 0

    def admit(self, archive: str, claimed_bytes: int = 0) -> None:
        self._files += 1
        if self._files > self._most_files:
            raise DigitflowError(
                f"{archive} holds more than {self._most_files:,} files. "
                "If that is right, raise data.max_files."
            )
        self._check(archive, self._bytes + claimed_bytes)

    def chunks(self, archive: str, stream: IO[bytes]) -> Iterator[bytes]:
        while chunk := stream.read(_CHUNK):
            self._bytes += len(chunk)
            self._check(archive, self._bytes)
            yield chunk

    def _check(self, archive: str, size: int) -> None:
        self._progress(self._bytes, 0, "bytes")
        if size > self._gigabytes * 1e9:
            raise DigitflowError(
                f"{archive} unpacks to more than {self._gigabytes:g} GB. "
                "If that is right, raise data.max_gigabytes."
            )
        if size > max(_ANY_GROWTH_BELOW, _MOST_GROWTH * self._packed):
            raise DigitflowError(
                f"{archive} unpacks to more than {_MOST_GROWTH} times its size, the limit, which real images "
                "never reach. If you trust it, unpack it and give the folder."
            )


class _Unpacker:
    def __init__(self, source: Mapping[str, Path], out: Path, pictures: IO[bytes], room: _Room) -> None:
        self.files: dict[str, File] = {}
        self._source, self._out, self._pictures, self._room = source, out, pictures, room
        self._pack = out / "pictures.bin"
        self._written = 0

    def open(self, archive: str, path: Path, folder: str, depth: int = 1) -> None:
        """Adds the archive's members, as if they lay in `folder`."""
        if depth > _DEEPEST:
            raise DigitflowError(f"{archive} lies inside {_DEEPEST} other archives. Unpack the outer ones.")
        links: dict[str, str] = {}
        with plain_errors(archive):
            for member in members(archive, path):
                self._room.admit(archive, member.size)
                name = posixpath.join(folder, member.name) if member.name else archive
                if any(map(is_clutter, member.name.split("/"))):
                    continue
                if member.link:
                    links[name] = posixpath.join(folder, member.link)
                elif member.open and is_picture(name):
                    self._add_picture(archive, name, member)
                elif member.open:
                    self._add_file(archive, name, member, depth)
        self._follow(archive, links)

    def _add_picture(self, archive: str, name: str, member: Member) -> None:
        start = self._pictures.tell()
        self._copy(archive, member, self._pictures)
        picture = File(self._pack, start, self._pictures.tell() - start)
        # People unpack an archive where it lies, with or without a folder of its name, and keep both.
        places = (name, posixpath.join(posixpath.dirname(archive), member.name))
        self._keep(archive, next((place for place in places if place in self._source), name), picture)

    def _add_file(self, archive: str, name: str, member: Member, depth: int) -> None:
        self._written += 1
        path = self._out / f"{self._written}.bin"
        with path.open("wb") as file:
            self._copy(archive, member, file)
        if is_packed(name, path):
            self.open(name, path, without_suffix(name), depth + 1)
            path.unlink()
        elif member.name:
            self._keep(archive, name, File(path))
        else:
            self.files[name] = File(path)

    def _copy(self, archive: str, member: Member, file: IO[bytes]) -> None:
        assert member.open
        with member.open() as stream:
            file.writelines(self._room.chunks(archive, stream))

    def _keep(self, archive: str, name: str, file: File) -> None:
        """A second file of one name must be a copy of the first."""
        twin = self.files.get(name) or (File(self._source[name]) if name in self._source else None)
        if not twin:
            self.files[name] = file
            return
        self._pictures.flush()
        same = (
            twin.read() == file.read()
            if is_picture(name)
            else filecmp.cmp(twin.path, file.path, shallow=False)
        )
        if not same:
            raise DigitflowError(
                f"{archive} holds a second {name}, and the two differ.\n"
                "Remove one, or give the archive or folder that you mean as the source."
            )

    def _follow(self, archive: str, links: dict[str, str]) -> None:
        """A link stands for the file or folder that it names. One that names nothing holds no data."""
        real = dict(self.files)
        for name, target in links.items():
            for _ in range(_DEEPEST):
                target = links.get(target, target)
            inside = [target] if target in real else [each for each in real if each.startswith(f"{target}/")]
            for each in inside if not name.startswith(f"{target}/") else ():
                self._room.admit(archive)
                self.files[name + each.removeprefix(target)] = real[each]
