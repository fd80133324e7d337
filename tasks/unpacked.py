"""The source's files once its archives are open: what `untar` writes and `read` reads.

A member's name is only ever a key of the index, never a path. So no name can lead out of the folder, clash
with another on a case-blind disk, or be illegal on Windows. Pictures share one file, since there may be
millions of them.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from .job import Folder

INDEX = "members.json"
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".tif", ".tiff", ".webp", ".gif")
PICTURE_SUFFIXES += (".pbm", ".pgm", ".ppm", ".pnm", ".heic", ".heif", ".avif")

_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_SMALL = 2**14  # Bytes. Most pictures have fewer, which spares asking for their size.


class File(NamedTuple):
    """A whole file, or for a picture from an archive a stretch of one."""

    path: Path
    offset: int = 0
    size: int = -1

    def read(self) -> bytes:
        """With no file object, which takes longer to make than a small picture takes to read."""
        descriptor = os.open(self.path, _READ_BYTES)
        try:
            if self.offset:
                os.lseek(descriptor, self.offset, os.SEEK_SET)
            if self.size >= 0:
                return os.read(descriptor, self.size)
            content = os.read(descriptor, _SMALL)
            return (
                content + os.read(descriptor, os.fstat(descriptor).st_size)
                if len(content) == _SMALL
                else content
            )
        finally:
            os.close(descriptor)


def is_picture(name: str) -> bool:
    return name.lower().endswith(PICTURE_SUFFIXES)


def save_index(folder: Path, opened: list[str], members: Mapping[str, File]) -> None:
    places = {name: (file.path.name, file.offset, file.size) for name, file in members.items()}
    (folder / INDEX).write_bytes(json.dumps({"opened": opened, "members": places}).encode())


def load_files(source: Mapping[str, Path], folder: Folder) -> dict[str, File]:
    """The source's plain files, and in place of each archive its members."""
    index = json.loads((folder / INDEX).read_bytes())
    opened = set(index["opened"])
    paths = {stored: folder / stored for stored in {place[0] for place in index["members"].values()}}
    files = {name: File(path) for name, path in source.items() if name not in opened}
    return files | {name: File(paths[stored], *span) for name, (stored, *span) in index["members"].items()}
