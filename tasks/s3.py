"""Access to S3, for a store or a source. Credentials come from AWS's usual variables and files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import fsspec

from .errors import DigitflowError, TransientError, UsageError
from .urls import HIDDEN, redact


def connect(url: str) -> tuple[Any, str]:
    """The file system and the `bucket/prefix` of an s3:// URL."""
    if HIDDEN in redact(url):
        raise UsageError(f"{redact(url)}: give S3 credentials in AWS's variables or files, not in the URL.")
    try:
        files = fsspec.filesystem("s3", use_listings_cache=False, skip_instance_cache=True)
    except ImportError:
        raise UsageError("S3 needs the `s3` extra. In digitflow's folder: pip install '.[s3]'") from None
    return files, url.removeprefix("s3://").rstrip("/")


def list_objects(files: Any, prefix: str) -> dict[str, dict[str, Any]]:
    """The objects under a prefix by their names there, or the one object that it names."""
    objects = files.find(prefix, detail=True).items()
    return {
        key.removeprefix(f"{prefix}/") if key != prefix else key.rpartition("/")[2]: found
        for key, found in objects
        if found["type"] == "file" and not key.endswith("/")
    }


@contextmanager
def plain_errors(url: str) -> Iterator[None]:
    try:
        yield
    except (PermissionError, FileNotFoundError) as error:
        raise DigitflowError(f"{url}: {error}. Check the bucket's name and the AWS credentials.") from None
    except Exception as error:
        if not type(error).__module__.startswith(("botocore", "aiobotocore", "aiohttp", "fsspec")):
            raise
        passing = any(word in type(error).__name__ for word in ("Connect", "Timeout", "Payload"))
        raise (TransientError if passing else DigitflowError)(f"{url}: {error}") from None
