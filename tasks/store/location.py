"""Which store a command uses."""

import os
from importlib import import_module
from pathlib import Path

from ..errors import UsageError
from ..urls import is_url, redact
from .folder import Store


def store_location(location: str | Path | None) -> str:
    return str(location or os.environ.get("DIGITFLOW_STORE") or "artifacts")


def open_store(location: str | Path | None = None) -> Store:
    """The store at a folder or an S3 URL; by default `DIGITFLOW_STORE`, else ./artifacts."""
    location = store_location(location)
    if not is_url(location):
        return Store(Path(location).expanduser().absolute())
    if not location.startswith("s3://"):
        raise UsageError(f"The store must be a folder or an s3:// URL, not {redact(location)}.")
    return import_module(".bucket", __package__).BucketStore(location.rstrip("/"))
