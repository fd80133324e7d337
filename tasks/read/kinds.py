"""Tells what each file of a source is, from its first bytes where it can."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

import numpy as np

from ..errors import DigitflowError
from ..ordering import natural
from ..pictures import impostor
from ..unpacked import File, is_picture
from . import Data
from .delimited import Delimited
from .dialect import Dialect, find_dialect, is_list, is_number
from .labels import flags, is_one_hot
from .listing import Listing
from .parquet import Parquet
from .stored import NO_PICKLES, Array, idx_arrays, is_idx, npy_arrays, npz_arrays
from .table import Table

FORMATS = "digitflow reads pictures, IDX, CSV and its kin, Parquet and NPZ, bare or in a tar or zip file."

_COMPRESSED = r"(\.(gz|gzip|bz2|xz))?$"
_DATA = re.compile(rf"(\.(csv|tsv|parquet|npz|npy|zip|tar|tgz|gz)|[-.]idx\d-\w+){_COMPRESSED}", re.IGNORECASE)
_IDX = re.compile(rf"[-.]idx\d-\w+{_COMPRESSED}", re.IGNORECASE)
_PICKLE = re.compile(rf"\.(pkl|pickle|pt|pth|joblib){_COMPRESSED}", re.IGNORECASE)
_PROSE = re.compile(
    r"\.(md|rst|py|ipynb|jsonl?|ya?ml|toml|lock|cfg|ini|html?|xml|svg|css|js|log|sh|c|h|cpp|tex)$|(^|/)(readme|licen[cs]e)[^/]*$",
    re.IGNORECASE,
)
_WRAPPED_ARRAY = re.compile(rb'"\[[-+.\d\[\] e]{40,}\r?\n')  # As pandas prints an array into a cell.
_FEWEST_PIXELS = 16


@dataclass
class Sorted:
    pictures: dict[str, File] = field(default_factory=dict)
    arrays: dict[str, list[Array]] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    listings: list[Listing] = field(default_factory=list)

    broken: dict[str, str] = field(default_factory=dict)
    """Files that should hold data, each with a message on why it cannot be read."""

    unread: dict[str, str] = field(default_factory=dict)
    """Files that may hold data in some other format, likewise."""


def sort_files(files: Mapping[str, File], data: Data) -> Sorted:
    found = Sorted({name: file for name, file in files.items() if is_picture(name)})
    for name in sorted(files.keys() - found.pictures.keys(), key=natural):
        try:
            if len(files) == 1 or not _PROSE.search(name):
                _add(found, name, files[name].path, data)
        except DigitflowError as error:
            found.broken[name] = str(error)
        except OSError as error:
            found.broken[name] = cannot_open(name, error)
    return found


def cannot_open(name: str, error: OSError) -> str:
    return f"Cannot read {name}: {error.strerror}."


def _add(found: Sorted, name: str, path: Path, data: Data) -> None:
    with path.open("rb") as file:
        head = file.read(4096)
    if reason := impostor(head):
        is_data = _DATA.search(name) and (head or _IDX.search(name))
        (found.broken if is_data else found.unread)[name] = f"Cannot read {name}: {reason}."
    elif is_idx(head) or _IDX.search(name):
        found.arrays[name] = idx_arrays(name, path)
    elif head.startswith(b"\x93NUMPY"):
        found.arrays[name] = npy_arrays(name, path)
    elif head.startswith(b"PAR1"):
        if (table := Parquet(name, path)).count:
            found.tables[name] = table
    elif _PICKLE.search(name) or head[:2] in (b"\x80\2", b"\x80\3", b"\x80\4", b"\x80\5"):
        found.unread[name] = f"{name} is a pickle.\n{NO_PICKLES}"
    elif ".npz" in name.lower():
        found.arrays[name] = npz_arrays(name, path)
    elif b"\0" in head:
        hint = (
            "it is not UTF-8 text. Save it as “CSV UTF-8”"
            if re.search(r"\.(csv|tsv|txt|xls|ods)", name.lower())
            else "its format is not one that digitflow reads"
        )
        found.unread[name] = f"Cannot read {name}: {hint}."
    elif _WRAPPED_ARRAY.search(head):
        found.unread[name] = (
            f"Cannot read {name}: its arrays run over several lines. Save them with .tolist()."
        )
    elif dialect := find_dialect(name, path, data.header):
        listing = Listing(name, path, dialect.separator)
        if _holds_images(dialect, found.pictures, data) and not listing.is_submission:
            found.tables[name] = Delimited(name, path, dialect)
        else:
            found.listings.append(listing)


def _holds_images(dialect: Dialect, pictures: Collection[str], data: Data) -> bool:
    """A table that names the source's pictures only describes them, however many numbers it has."""
    fewest = 4 if data.shape else _FEWEST_PIXELS

    def is_source_picture(cell: str) -> bool:
        stem = f"{PureWindowsPath(cell).stem}."
        return is_picture(cell) and any(stem in name for name in pictures)

    def is_image(row: list[str]) -> bool:
        if any(is_list(cell) and len(cell) >= 2 * fewest for cell in row[:20]):
            return True
        is_numbers = sum(map(is_number, row)) >= max(fewest, len(row) // 2)
        return is_numbers and not any(map(is_source_picture, row[:3]))

    rows = dialect.sample[:10]
    # One-hot labels of many classes make rows as long as a small image's.
    return 2 * sum(map(is_image, rows)) > len(rows) and not is_one_hot(np.array(list(map(flags, rows))))
