"""Opens the source's archives and compressed files. There is nothing to do for plain ones."""

from ..stage import Stage

STAGE = Stage("untar", (f"{__name__}.unpack:run",), settings=("data.max_gigabytes", "data.max_files"))
