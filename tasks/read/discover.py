"""Finds the dataset among the source's files."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..unpacked import File, is_picture
from . import Data
from .arrays import array_parts
from .folders import picture_parts
from .part import Part
from .stored import idx_arrays


@dataclass
class Found:
    parts: list[Part]
    remarks: list[str] = field(default_factory=list)


def discover(files: Mapping[str, File], data: Data) -> Found:
    if pictures := {name: file for name, file in files.items() if is_picture(name)}:
        return Found(*picture_parts(pictures, data))
    return Found(
        array_parts([each for name in sorted(files) for each in idx_arrays(name, files[name].path)], data)
    )
