"""Walks over the members of tar files, zip files and single compressed files alike."""

import bz2
import gzip
import lzma
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from ..errors import DigitflowError

_SUFFIX = re.compile(r"(\.(tar|tgz|tbz2?|txz|zip|gz|gzip|bz2|xz))+$", re.IGNORECASE)
_CODECS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7z": lzma.open,
}
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError)
_LONGEST_HEADER = 2**20


@dataclass(frozen=True)
class Member:
    name: str
    """Empty for the content of a single compressed file."""

    size: int = 0
    """As the archive claims it."""

    open: Callable[[], IO[bytes]] | None = None

    link: str | None = None
    """The name of the member that this one stands for. With neither this nor `open`, it holds no data."""


def without_suffix(name: str) -> str:
    return _SUFFIX.sub("", name)


def is_packed(name: str, path: Path) -> bool:
    """By content, since browsers unpack and rename downloads. But by name too, since NPZ is a zip."""
    if "." in posixpath.basename(name) and not _SUFFIX.search(name):
        return False
    head = _head(path)
    return head[:3] in _CODECS or head.startswith((b"PK\3\4", b"PK\5\6")) or _is_tar(head)


def members(name: str, path: Path) -> Iterator[Member]:
    """Each must be read before the next is asked for."""
    head = _head(path)
    if head.startswith(b"PK") and not _is_tar(head):
        yield from _zip_members(name, path)
        return
    with _CODECS.get(head[:3], partial(Path.open, mode="rb"))(path) as stream:
        is_tar = _is_tar(stream.read(512))
        stream.seek(0)
        yield from _tar_members(name, stream) if is_tar else [Member("", open=lambda: stream)]


@contextmanager
def plain_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError, UnicodeError) as error:
        if isinstance(error, OSError) and error.errno:  # The disk's fault. bz2's own errors have no number.
            raise
        raise DigitflowError(f"{name} is damaged or cut short ({error}). Fetch or pack it again.") from None
    except NotImplementedError as error:
        raise DigitflowError(f"Cannot unpack {name} ({error}). Unpack it, and give the folder.") from None


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(512)


def _is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar"


class _Header(tarfile.TarInfo):
    """Left alone, tarfile takes a broken header for the archive's end, and loads a long name of any size."""

    @classmethod
    def fromtarfile(cls, tarfile_: tarfile.TarFile) -> "_Header":  # pyright: ignore[reportIncompatibleMethodOverride]
        try:
            return super().fromtarfile(tarfile_)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(str(error)) from None

    def _proc_member(self, tarfile_: tarfile.TarFile) -> "_Header":
        if not self.isreg() and self.size > _LONGEST_HEADER:
            raise tarfile.ReadError(f"a header claims {self.size:,} bytes")
        return super()._proc_member(tarfile_)  # pyright: ignore[reportAttributeAccessIssue]


def _tar_members(archive: str, stream: IO[bytes]) -> Iterator[Member]:
    with tarfile.open(fileobj=stream, mode="r:", tarinfo=_Header, encoding="utf-8", errors="replace") as tar:
        while entry := tar.next():
            tar.members.clear()  # pyright: ignore[reportAttributeAccessIssue]  # It would keep every header.
            name = _inside(archive, entry.name)
            if entry.isreg():
                yield Member(name, entry.size, partial(tar.extractfile, entry))  # pyright: ignore[reportArgumentType]
            elif entry.issym():
                yield _link(archive, name, posixpath.join(posixpath.dirname(name), entry.linkname))
            else:
                yield _link(archive, name, entry.linkname) if entry.islnk() else Member(name)
    stream.read(_LONGEST_HEADER)  # The checksum of a compressed stream is compared only at its end.


def _zip_members(archive: str, path: Path) -> Iterator[Member]:
    with zipfile.ZipFile(path) as zipped:
        for entry in zipped.infolist():
            name = _inside(archive, _zip_name(entry))
            if entry.flag_bits & 1:
                raise DigitflowError(f"{archive} needs a password. Unpack it, and give the folder.")
            if stat.S_ISLNK(entry.external_attr >> 16):
                target = zipped.open(entry).read(4096).decode(errors="replace")
                yield _link(archive, name, posixpath.join(posixpath.dirname(name), target))
            elif entry.filename.endswith(("/", "\\")):
                yield Member(name)
            else:
                yield Member(name, entry.file_size, partial(zipped.open, entry))


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """macOS and Linux write UTF-8 without the flag that says so. Windows writes its own code page."""
    try:
        return entry.filename if entry.flag_bits & 0x800 else entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


def _link(archive: str, name: str, target: str) -> Member:
    if _escapes(target := posixpath.normpath(target)):
        raise DigitflowError(
            f"{archive} is refused: its member {name} is a link to {target}, outside the archive.\n"
            "Pack the files themselves, as `tar --dereference` does."
        )
    return Member(name, link=target)


def _inside(archive: str, name: str) -> str:
    if _escapes(clean := posixpath.normpath(name.replace("\\", "/"))):
        raise DigitflowError(
            f"{archive} is refused: its member {name} would lie outside the archive's folder.\n"
            "Pack it again with relative names."
        )
    return clean


def _escapes(name: str) -> bool:
    return f"{name}/".startswith(("/", "../")) or (name[1:3] == ":/" and bool(PureWindowsPath(name).drive))
