"""The files through which digitflow's processes find its servers. They lie in Prefect's home folder."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal

from filelock import FileLock

from ...tasks.store.files import is_held

Kind = Literal["up", "temporary"]


def prefect_home() -> Path:
    return Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser().absolute()


def folder() -> Path:
    return prefect_home() / "digitflow"


def gate() -> FileLock:
    """Held to join a server or to decide that it may stop, so that the two never cross."""
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(folder() / "gate.lock")


def password_file() -> Path:
    return folder() / "password"


def password() -> str:
    """`user:password`, made on first use."""
    path = password_file()
    with gate():
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(f"digitflow:{secrets.token_urlsafe(24)}", encoding="utf-8")
        return path.read_text(encoding="utf-8").strip()


@dataclass(frozen=True)
class Place:
    """Where one of the two servers keeps its state."""

    kind: Kind

    def file(self, suffix: str) -> Path:
        return folder() / f"{self.kind}.{suffix}"

    def is_running(self) -> bool:
        return is_held(self.file("lock"))

    def api_url(self) -> str | None:
        """None unless it is alive and answering."""
        with suppress(FileNotFoundError):
            if self.is_running():
                return self.file("url").read_text(encoding="utf-8")
        return None

    def is_wanted(self) -> bool:
        """Whether any living process holds a lease on it. Call it inside the gate."""
        leases = list(self.file("leases").glob("*"))
        dead = [lease for lease in leases if not is_held(lease)]
        for lease in dead:
            lease.unlink(missing_ok=True)
        return len(dead) < len(leases)


def users_api_url() -> str | None:
    """The server that the user's own Prefect settings name."""
    profiles = os.environ.get("PREFECT_PROFILES_PATH") or prefect_home() / "profiles.toml"
    files = (Path(name) for name in (profiles, ".env", "prefect.toml", "pyproject.toml"))
    mention = re.compile(rb"prefect_api_url|\[tool\.prefect", re.IGNORECASE)
    hinted = (
        file.name == "prefect.toml" or mention.search(file.read_bytes()) for file in files if file.is_file()
    )
    if "PREFECT_API_URL" not in os.environ and not any(hinted):
        return None  # Sure, without the seconds that it takes to import Prefect and ask.
    return import_module("prefect.settings").get_current_settings().api.url


@contextmanager
def attended(flow_run_name: str) -> Iterator[None]:
    """Should this process die inside the block, a digitflow server marks that flow run as crashed."""
    path = folder() / "attended" / flow_run_name
    with gate():
        lock = FileLock(f"{path}.lock", thread_local=False)
        lock.acquire()
        path.with_name(f"{path.name}.run").touch()
    try:
        yield
    finally:
        path.with_name(f"{path.name}.run").unlink(missing_ok=True)
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()


def abandoned() -> Iterator[str]:
    """The names of attended flow runs whose process died. Each is forgotten once the next is asked for."""
    for note in (folder() / "attended").glob("*.run"):
        lock = note.with_suffix(".lock")
        if not is_held(lock) and note.exists():
            yield note.stem
            note.unlink(missing_ok=True)
            lock.unlink(missing_ok=True)
