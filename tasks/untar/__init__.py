"""Unpacks the source's archives. There is nothing to do for plain files."""

from ..stage import Stage

STAGE = Stage("untar", (f"{__name__}.unpack:run",), settings=("data.max_gigabytes", "data.max_files"))
