"""Freeing the cache entries that no kept run needs. Results and records are never removed."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from filelock import Timeout

from ..tasks.store.entry import MANIFEST
from ..tasks.store.files import list_files, remove_files, remove_folder
from ..tasks.store.folder import CACHE, WORK, Store
from . import runs
from .runs import Run

# Held to collect, and by a run to record which entries it is about to use.
LOCK = "collect"
SCRATCH = ("building", "checkpoints", "rejected")
ADDRESS = re.compile(r"\w+/[0-9a-f]{24}|results/\d{8}-\d{6}-[0-9a-f]+")


@dataclass(frozen=True)
class Freed:
    sizes: dict[str, int]
    """Bytes, by the address of each entry."""

    kept_bytes: int


def collect(store: Store, older_than: timedelta | None, max_bytes: int | None, dry_run: bool) -> Freed:
    """Keep what live runs, each `latest`, and then the newest runs within the limits need."""
    with store.lock(LOCK):
        history = list(runs.history(store))
        sizes = _sizes(store)
        keep = _addresses(_indispensable(store, history))
        for run in history:
            wider = keep | _addresses([run])
            too_old = older_than is not None and run.age >= older_than
            if too_old or (max_bytes is not None and sum(sizes.get(each, 0) for each in wider) > max_bytes):
                break
            keep = wider
        doomed = {address: size for address, size in sizes.items() if address not in keep}
        if not dry_run:
            doomed = {address: doomed[address] for address in _remove(store, doomed)}
    return Freed(doomed, sum(sizes.values()) - sum(doomed.values()))


def expire(store: Store, name: str) -> None:
    """Free what only this name's runs needed, of those that have outlived their `operate.keep_runs`."""
    with store.lock(LOCK):
        history = list(runs.history(store))
        kept, expired = _indispensable(store, history), list[Run]()
        newer = Counter[str]()
        for run in history:
            limit = run.settings.get("operate.keep_runs")
            if not limit or newer[run.name] < limit:
                kept.append(run)
            elif run.name == name:
                expired.append(run)
            newer[run.name] += 1
        _remove(store, (_addresses(expired) - _addresses(kept)) & _present(store))


def _indispensable(store: Store, history: list[Run]) -> list[Run]:
    latest = (runs.latest(store, name) for name in {run.name for run in history})
    return [run for run in history if run.state == "running"] + [run for run in latest if run]


def _addresses(kept: Iterable[Run]) -> set[str]:
    return {outcome.address for run in kept for outcome in run.stages.values() if outcome.address}


def _present(store: Store) -> set[str]:
    """The addresses that have an entry, or what a failure or a crash left."""
    entries = (path.removeprefix(f"{CACHE}/") for path in store.glob(f"{CACHE}/*/*"))
    scratch = (path.name for kind in SCRATCH for path in (store.root / WORK / kind).glob("*"))
    found = {*entries, *(name.removesuffix(".old").replace("-", "/", 1) for name in scratch)}
    return set(filter(ADDRESS.fullmatch, found))


def _sizes(store: Store) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for address in _present(store):
        own = set(_own_files(store, address))
        size = sum(size for name, size in store.sizes(f"{CACHE}/{address}").items() if name in own)
        for folder in (store.work(kind, address) for kind in SCRATCH):
            with suppress(FileNotFoundError):  # A live run is at work in it.
                size += sum((folder / name).lstat().st_size for name in list_files(folder))
        if own or any(store.work(kind, address).exists() for kind in SCRATCH):
            sizes[address] = size
    return sizes


def _own_files(store: Store, address: str) -> list[str]:
    """The manifest comes last, so that an interrupted removal can be finished."""
    manifest = store.manifest(address)
    return [*manifest.files, MANIFEST] if manifest else []


def _remove(store: Store, addresses: Iterable[str]) -> list[str]:
    removed: list[str] = []
    for address in addresses:
        with suppress(Timeout), store.lock(address).acquire(timeout=0):
            path, names = f"{CACHE}/{address}", _own_files(store, address)
            store.unshare(path, names)
            remove_files(store.root / path, names)
            store.memo(path).unlink(missing_ok=True)
            for kind in SCRATCH:
                remove_folder(store.work(kind, address))
            remove_folder(store.work("building", f"{address}.old"))
            removed.append(address)
    store.trim_copies()
    return removed
