"""Starting a server, which then lives only as long as some process holds a lease on it."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock

from ...tasks.errors import DigitflowError
from .home import Kind, Place, gate

START_SECONDS = 300
STOP_SECONDS = 10


class Lease:
    def __init__(self, kind: Kind, port: int) -> None:
        self.place, self._port = Place(kind), port
        self._process: subprocess.Popen[bytes] | None = None
        with gate():
            self._lock = FileLock(self.place.file("leases") / os.urandom(6).hex(), thread_local=False)
            self._lock.acquire()
        self._ensure_started()

    def is_ready(self) -> bool:
        return self.place.api_url() is not None

    def api_url(self) -> str:
        """Wait until the server answers."""
        deadline = time.monotonic() + START_SECONDS
        while (url := self.place.api_url()) is None:
            if (self._process and self._process.poll()) or time.monotonic() > deadline:
                log = self.place.file("log")
                cause = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
                raise DigitflowError(f"Prefect's server did not start: {cause}\nIts log is {log}")
            self._ensure_started()  # The one that was running may have been on its way out.
            time.sleep(0.05)
        return url

    def release(self, wait: bool) -> None:
        with gate():
            self._lock.release()
            last = not self.place.is_wanted()
        deadline = time.monotonic() + STOP_SECONDS
        while wait and last and self.place.is_running() and time.monotonic() < deadline:
            time.sleep(0.02)
            with gate():
                last = not self.place.is_wanted()
        if self._process and wait and last:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)

    def _ensure_started(self) -> None:
        with gate():
            if self.place.is_running() or (self._process and self._process.poll() is None):
                return
            self.place.file("url").unlink(missing_ok=True)
            with self.place.file("log").open("wb") as log:
                # -P keeps the working folder's modules from shadowing the server's. A session of its own
                # keeps Ctrl-C from cutting a database migration short.
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", f"{__package__}.process", self.place.kind, str(self._port)],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )


@contextmanager
def leased(kind: Kind, port: int = 0) -> Iterator[Lease]:
    """The server starts in the background at once. The last holder to leave waits for it to stop."""
    lease = Lease(kind, port)
    try:
        yield lease
    finally:
        lease.release(wait=not isinstance(sys.exception(), KeyboardInterrupt))
