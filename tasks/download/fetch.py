"""Writes files.json, the source's files with their digests, and for a remote source the files themselves."""

import json

from ..errors import UsageError
from ..job import Job
from ..store.digests import take_snapshot
from ..store.files import list_files
from . import bucket, web
from .catalogue import Link
from .checksum import verify


def run(job: Job) -> None:
    request, settings = job.context, job.section("download")
    snapshot = request.get("snapshot")
    if snapshot is None:
        folder = job.out / "files"
        folder.mkdir()
        if "bucket" in request:
            bucket.fetch(job, request["bucket"], request["etags"], request.get("earlier"))
        for link in request.get("links", ()):
            web.fetch(link, folder, request.get("version"), settings["timeout"], job.progress)
        snapshot = take_snapshot(folder, list_files(folder), None)
    if settings["checksum"]:
        name, *others = snapshot.digests
        if others:
            raise UsageError(f"download.checksum is for one file, and this source has {len(others) + 1:,}.")
        verify(snapshot.folder / name, Link(name, settings["checksum"]), name)
    (job.out / "files.json").write_bytes(json.dumps(snapshot.digests, indent=0).encode())
