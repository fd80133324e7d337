"""Fetching from an S3 prefix, taking from an earlier download whatever has not changed."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from ..errors import DigitflowError, TransientError
from ..job import Job
from ..s3 import connect, list_objects, plain_errors
from ..store.marker import MARKER
from .clutter import is_clutter

BATCH = 64


def survey(url: str) -> dict[str, str]:
    """The ETag of each file under the prefix, leaving out stores."""
    files, prefix = connect(url)
    with plain_errors(url):
        objects = list_objects(files, prefix)
    stores = tuple(name.removesuffix(MARKER) for name in objects if name.rpartition("/")[2] == MARKER)
    etags = {
        name: found["ETag"]
        for name, found in sorted(objects.items())
        if not name.startswith(stores) and not any(map(is_clutter, name.split("/")))
    }
    for name in etags:
        if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
            raise DigitflowError(f"{url} has an object whose name is not a relative path: {name}")
    if not etags:
        raise DigitflowError(f"There are no files under {url}.")
    return etags


def fetch(job: Job, url: str, etags: Mapping[str, str], earlier: Path | None) -> None:
    had = (
        json.loads((earlier / "etags.json").read_bytes())
        if earlier and (earlier / "etags.json").exists()
        else {}
    )
    folder = job.out / "files"
    wanted: list[str] = []
    for name, etag in etags.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if earlier and had.get(name) == etag:
            shutil.copyfile(earlier / "files" / name, folder / name)
        else:
            wanted.append(name)
    files, prefix = connect(url)
    with plain_errors(url):
        single = files.isfile(prefix)
        for start in range(0, len(wanted), BATCH):
            job.progress(start, len(wanted), "files")
            batch = wanted[start : start + BATCH]
            keys = [prefix if single else f"{prefix}/{name}" for name in batch]
            files.get(keys, [str(folder / name) for name in batch])
    now = survey(url)
    if any(now.get(name) != etags[name] for name in wanted):
        raise TransientError(f"{url} changed while it was being fetched.")
    job.log(f"Fetched {len(wanted):,} of {len(etags):,} files")
    (job.out / "etags.json").write_bytes(json.dumps(etags).encode())
