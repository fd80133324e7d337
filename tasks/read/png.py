"""Decodes a run of small, plain PNGs in one call to Pillow. Opening each takes several times as long."""

import struct
import zlib
from collections.abc import Iterator
from itertools import chain

import numpy as np
from PIL import Image

from ..pictures import Size

_SIGNATURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_EIGHT_BIT = {"L": b"\x08\0\0\0\0", "RGB": b"\x08\2\0\0\0"}
_HARMLESS = {b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"pHYs", b"bKGD", b"tIME"}
_CHUNK = struct.Struct(">I4s")
_FIRST_CHUNK = 33


def decode_plain(contents: Iterator[bytes], size: Size) -> np.ndarray | None:
    """None unless all are sound PNGs of this size, and either all grey or all RGB."""
    (height, width), first = size, next(contents)
    headers = {
        mode: _SIGNATURE + struct.pack(">II", width, height) + kind for mode, kind in _EIGHT_BIT.items()
    }
    mode = "L" if first.startswith(headers["L"]) else "RGB"
    # A row is stored as its difference from the one above, so each picture gets a black row on top.
    black = bytes(1 + width * len(mode))
    try:
        pictures = [
            _rows(content, headers[mode], height * len(black)) for content in chain([first], contents)
        ]
        packed = zlib.compress(black + black.join(pictures), 0)
        strip = Image.frombytes(mode, (width, len(pictures) * (height + 1)), packed, "zip", mode)
    except (ValueError, struct.error, zlib.error):
        return None
    return np.asarray(strip).reshape(-1, height + 1, width, len(mode))[:, 1:]


def _rows(content: bytes, header: bytes, length: int) -> bytes:
    if not content.startswith(header):
        raise ValueError("it is of another format, size or kind")
    place, packed = _FIRST_CHUNK, []
    while (chunk := _CHUNK.unpack_from(content, place))[1] != b"IEND":
        if chunk[1] == b"IDAT":
            packed.append(content[place + 8 : place + 8 + chunk[0]])
        elif chunk[1] not in _HARMLESS:
            raise ValueError("it may be transparent or turned")
        place += chunk[0] + 12
    rows = zlib.decompressobj().decompress(b"".join(packed), length + 1)
    if len(rows) != length:
        raise ValueError("it holds more or fewer rows than it claims")
    return rows
