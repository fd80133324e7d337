"""A stage with its inputs at hand: its key, and computing it into the store. Nothing here needs Prefect."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..tasks.download.source import Source
from ..tasks.errors import DigitflowError, RejectedError
from ..tasks.job import Job, Progress
from ..tasks.stage import Stage
from ..tasks.store import code
from ..tasks.store.digests import digest_value
from ..tasks.store.entry import Entry, Selection
from ..tasks.store.files import remove_folder
from ..tasks.store.folder import Store
from ..tasks.store.keys import Key

# One computation at a time in a process. Each one uses every core, a Python thread beside training starves it
# of the interpreter lock, first imports from two threads crash, and torch's generator and threads are global.
_TURN = threading.Lock()


@dataclass(frozen=True)
class Monitor:
    """How a computation reports. `pulse` and `progress` raise once the run is stopping."""

    pulse: Callable[[], None]
    progress: Progress
    log: Callable[[str], None]
    begin: Callable[[], None] = lambda: None


@dataclass(frozen=True)
class Step:
    stage: Stage
    key: Key
    settings: Mapping[str, Any]
    inputs: Mapping[str, Entry]
    context: Mapping[str, Any] = field(default_factory=dict)
    source: Source | None = None
    """For `download`, and the stages that read its files."""

    recheck: Callable[[], list[str]] = list
    """Names any other input that is no longer what the key says."""


def make_key(
    store: Store,
    stage: Stage,
    settings: Mapping[str, Any],
    inputs: Mapping[str, Entry],
    context: Mapping[str, str],
) -> Key:
    read = {
        stage.inputs[role]: digest_value(entry.matching(stage.reads.get(role)))
        for role, entry in inputs.items()
    }
    traced = store.code.trace(stage.computation)
    return Key(stage.name, read, settings, traced.files, traced.libraries, context)


def compute(store: Store, step: Step, refresh: bool, monitor: Monitor) -> tuple[Entry, bool]:
    """The step's entry, and whether this process computed it: another may have got there first."""
    address = step.key.address

    def waiting() -> None:
        monitor.progress(0, 0, "waiting for another run that is computing it")

    with store.building(address, waiting) as out:
        if not refresh and isinstance(entry := store.find(address), Entry):
            return entry, False
        checkpoints = store.work("checkpoints", address)
        if refresh:
            remove_folder(checkpoints)
        job = _make_job(step, out, checkpoints, monitor)
        with turn(monitor.pulse):
            monitor.begin()
            code.check_unedited(step.key.code)
            run, *plugins = code.load(step.stage.computation)
            code.check_unedited(step.key.code)
            try:
                run(job, *plugins)
            except RejectedError:
                store.keep_rejected(address, out)
                raise
        if changed := _changed_inputs(step):
            remove_folder(checkpoints)
            raise DigitflowError(f"{changed[0]} changed during the run, so nothing was cached. Run it again.")
        return store.publish(step.key, out, job.facts), True


@contextmanager
def turn(pulse: Callable[[], None]) -> Iterator[None]:
    while not _TURN.acquire(timeout=0.2):
        pulse()
    try:
        pulse()
        yield
    finally:
        _TURN.release()


def _make_job(step: Step, out: Path, checkpoints: Path, monitor: Monitor) -> Job:
    reads = step.stage.reads
    inputs = {
        role: Selection(entry, reads[role]) if role in reads else entry.folder
        for role, entry in step.inputs.items()
    }
    source: dict[str, Path] = {}
    if step.source and (download := step.inputs.get("download")):
        folder = step.source.snapshot.folder if step.source.snapshot else download.folder / "files"
        source = {name: folder / name for name in download.read_json("files.json")}
    return Job(
        out, step.settings, inputs, source, step.context, checkpoints, {}, monitor.progress, monitor.log
    )


def _changed_inputs(step: Step) -> list[str]:
    snapshots = [entry.snapshot for entry in step.inputs.values()]
    if step.source and step.source.snapshot:
        snapshots.append(step.source.snapshot)
    return [str(each.folder / name) for each in snapshots for name in each.changed()] + step.recheck()
