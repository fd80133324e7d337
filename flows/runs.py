"""The record that each run leaves in the store, and finding one again."""

import json
import platform
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal, Self

from ..tasks.errors import DigitflowError, UsageError, nearest
from ..tasks.store.files import is_held
from ..tasks.store.folder import Store
from ..tasks.urls import is_url

# A bucket has no locks, so another machine's run is taken to be alive for this long.
LONGEST_RUN = timedelta(days=2)


@dataclass
class Outcome:
    state: Literal["skipped", "running", "computed", "cached", "failed"] = "skipped"
    reason: str | None = None
    seconds: float = 0.0
    dir: str | None = None
    error: str | None = None
    address: str | None = None
    """Its entry in the store."""


@dataclass
class Run:
    id: str
    name: str
    started: str
    settings: dict[str, Any]
    """By dotted name, with the preset filled in."""

    chosen: dict[str, Any]
    """Those that were given, from which the run can be made again."""

    until: list[str]
    refresh: list[str]
    stages: dict[str, Outcome]
    kind: Literal["run", "sweep"] = "run"
    host: str = field(default_factory=platform.node)
    state: Literal["running", "completed", "failed", "interrupted"] = "running"
    seconds: float = 0.0
    error: str | None = None
    dataset: dict[str, Any] | None = None
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    results: str | None = None
    """Its folder under NAME/results. Runs with identical results share the first one's."""

    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file there."""

    ranking: list[dict[str, Any]] = field(default_factory=list)
    """A sweep's combinations, best first."""

    @property
    def title(self) -> str:
        return f"{self.name} {self.id}"

    @property
    def age(self) -> timedelta:
        return datetime.now(UTC) - datetime.fromisoformat(self.started)

    @property
    def winner(self) -> dict[str, Any] | None:
        return next((row["settings"] for row in self.ranking if row["mean"] is not None), None)

    def failures(self) -> list[str]:
        """A sweep that has a winner is not failed by its other trials, whose labels end in a bracket."""
        return [
            f"{label} failed: {outcome.error}"
            for label, outcome in self.stages.items()
            if outcome.state == "failed" and not (self.winner is not None and label.endswith("]"))
        ]

    def folder(self, store: Store) -> Path:
        if self.results is None:
            raise DigitflowError(f"Run {self.id} is {self.state} and has no results.")
        return store.fetch(f"{self.name}/results/{self.results}", self.files)

    def end(self, state: Literal["completed", "failed", "interrupted"], error: str | None = None) -> None:
        self.state, self.error = state, error
        for outcome in self.stages.values():
            if outcome.state == "running":
                outcome.state, outcome.error = "failed", error

    def encode(self) -> bytes:
        return json.dumps(self, default=vars, indent=1).encode()

    @classmethod
    def decode(cls, content: bytes) -> Self:
        fields = json.loads(content)
        return cls(**fields | {"stages": {name: Outcome(**each) for name, each in fields["stages"].items()}})


def save(store: Store, run: Run) -> None:
    store.write(f"{run.name}/runs/{run.id}.json", run.encode())


def life_lock(run: Run) -> str:
    """The name of the lock that a run's process holds for as long as it lives."""
    return f"run-{run.id}"


def history(store: Store, name: str | None = None) -> Iterator[Run]:
    """Newest first."""
    paths = store.glob(f"{name or '[!_]*'}/runs/*.json")
    for path in sorted(paths, key=lambda path: path.rpartition("/")[2], reverse=True):
        run = _load(store, path)
        if run and run.state == "running" and not _is_alive(store, run):
            run = _load(store, path)  # It may have ended well since it was read.
            if run and run.state == "running":
                run.end("interrupted", "its process ended without warning")
        if run:
            yield run


def latest(store: Store, name: str) -> Run | None:
    """The run that NAME/latest stands for."""
    results = store.linked(f"{name}/latest")
    runs = history(store, name) if results else ()
    return next((run for run in runs if run.results == results and run.state == "completed"), None)


def names(store: Store) -> list[str]:
    return sorted({path.partition("/")[0] for path in store.glob("[!_]*/runs")})


def find(store: Store, wanted: str | None = None) -> Run:
    """A run by its id or a part that only it has; or a name's latest; or the latest of the only name."""
    known = names(store)
    if not known:
        raise UsageError(f"The store {store.location} has no runs. Make one with `digitflow run`.")
    if wanted is None:
        complete = [name for name in known if store.linked(f"{name}/latest")] or known[:1]
        if len(complete) > 1:
            raise UsageError(f"This store has several names: {', '.join(complete)}. Choose one with --run.")
        wanted = complete[0]
    if wanted in known:
        if run := latest(store, wanted):
            return run
        raise UsageError(f"{wanted} has no complete run. `digitflow runs` lists the others, by id.")
    matches = [run for run in history(store) if wanted in run.id]
    if len(matches) > 1:
        raise UsageError(
            f"{wanted} could be {len(matches)} runs, such as {matches[0].id} or {matches[1].id}."
        )
    if not matches:
        raise UsageError(f"There is no run or name {wanted}. {nearest(wanted, known)}")
    return matches[0]


def _load(store: Store, path: str) -> Run | None:
    try:
        return Run.decode(store.read(path) or b"")
    except (ValueError, TypeError, KeyError):
        return None  # Not a record, or a damaged one. It must not stop later runs.


def _is_alive(store: Store, run: Run) -> bool:
    if is_url(store.location) and run.host != platform.node():
        return run.age < LONGEST_RUN
    return is_held(store.work("locks", life_lock(run)))
