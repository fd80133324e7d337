"""A run in progress: it takes stages through the store, keeps the record, and can be stopped."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from ..tasks.errors import DigitflowError, RejectedError, StoppedError, describe
from ..tasks.job import Progress, no_progress
from ..tasks.stage import Stage
from ..tasks.store.entry import Entry
from ..tasks.store.folder import Store
from ..tasks.store.location import open_store
from . import gates, retention, runs
from .pipeline import Pipeline
from .publish import publish_results, summarise
from .runs import Outcome, Run
from .settings import Settings
from .step import Monitor, Step, compute

Compute = Callable[[Store, Step, bool, Monitor], tuple[Entry, bool]]

# Set by the command line, which opens the session before the flow starts so as to watch and stop it.
OPENED: ContextVar["Session | None"] = ContextVar("session", default=None)


class Watcher:
    """Hears of each stage, from that stage's thread."""

    def began(self, label: str, outcome: Outcome) -> None: ...
    def progressed(self, label: str, done: float, total: float, note: str) -> None: ...
    def logged(self, label: str, message: str) -> None: ...
    def ended(self, label: str, outcome: Outcome) -> None: ...


class Session:
    def __init__(
        self,
        settings: Settings,
        until: Iterable[str] = (),
        refresh: Iterable[str] = (),
        kind: Literal["run", "sweep"] = "run",
    ) -> None:
        self.settings = settings.anchored()
        self.store = open_store(self.settings.store)
        self.pipeline = Pipeline(self.store, self.settings, until, refresh)
        self.watcher = Watcher()
        self.stopped: tuple[Literal["failed", "interrupted"], str] | None = None
        now = datetime.now(UTC)
        self.run = Run(
            id=f"{now:%Y%m%d-%H%M%S}-{now.microsecond:05x}",
            name=self.settings.run_name,
            started=now.isoformat(timespec="seconds"),
            settings=self.pipeline.values,
            chosen=self.settings.chosen(),
            until=self.pipeline.until,
            refresh=self.pipeline.refresh,
            stages={stage.name: Outcome() for stage in self.pipeline.stages},
            kind=kind,
        )
        self._start = time.monotonic()
        self._writing = threading.RLock()
        self.store.create()
        self._life = self.store.lock(runs.life_lock(self.run))
        self._life.acquire()
        self._save()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    def stop(self, why: str, state: Literal["failed", "interrupted"] = "interrupted") -> None:
        self.stopped = self.stopped or (state, why)

    def pulse(self) -> None:
        if self.stopped:
            raise StoppedError(self.stopped[1])

    def adopt(self, planned: Pipeline) -> bool:
        """Take the whole run from a plan in which every stage was cached, unless that no longer holds."""
        if len(planned.entries) < len(planned.stages):
            return False
        for name, entry in planned.entries.items():
            self.run.stages[name].address = entry.address
        self._save()
        if any(entry.snapshot.changed() for entry in planned.entries.values()):
            return False
        self.pipeline = planned
        for name, entry in planned.entries.items():
            _settle(self.run.stages[name], entry, computed=False)
        return True

    def continue_with(self, settings: Settings) -> None:
        """Use other settings for the stages that are left, and record them as the run's."""
        self.settings, self.pipeline = settings, self.pipeline.variant(settings)
        self.run.settings, self.run.chosen = self.pipeline.values, settings.chosen()

    def perform(
        self,
        pipeline: Pipeline,
        stage: Stage,
        label: str,
        *,
        compute: Compute = compute,
        progress: Progress = no_progress,
        log: Callable[[str], None] = lambda message: None,
    ) -> Outcome:
        """Find or compute one stage. A failure is recorded and raised."""
        self.pulse()
        with self._writing:
            outcome = self.run.stages[label] = Outcome("running")
        start = time.monotonic()

        def on_begin() -> None:
            nonlocal start
            start = time.monotonic()
            self.watcher.began(label, outcome)

        def on_progress(done: float, total: float, note: str) -> None:
            self.pulse()
            self.watcher.progressed(label, done, total, note)
            progress(done, total, note)

        def on_log(message: str) -> None:
            self.watcher.logged(label, message)
            log(message)

        try:
            step = pipeline.step(stage, self.pulse)
            outcome.address = step.key.address
            self._save()  # Before the look-up, so that `gc` knows to keep what it finds.
            found, computed = pipeline.look_up(step), False
            if isinstance(found, str):
                outcome.reason = found
                log(f"Computing: {found}")
                monitor = Monitor(self.pulse, on_progress, on_log, on_begin)
                found, computed = compute(self.store, step, pipeline.forced(step) is not None, monitor)
            pipeline.entries[stage.name] = found
            pipeline.failures.pop(stage.name, None)
            _settle(outcome, found, computed)
        except Exception as error:
            outcome.state, outcome.error = "failed", describe(error)
            pipeline.failures[stage.name] = outcome.error
            if isinstance(error, RejectedError) and outcome.address:
                outcome.dir = str(self.store.work("rejected", outcome.address))
            raise
        finally:
            outcome.seconds = round(time.monotonic() - start, 3)
            self.watcher.ended(label, outcome)
            with suppress(OSError, DigitflowError):  # `finish` saves it again, and reports a failure to.
                self._save()
        return outcome

    def finish(self) -> Run:
        """Publish the results, judge the run, and move `latest` if it is complete and sound."""
        with self._writing:
            if self.run.state == "running":
                try:
                    self._conclude()
                except (OSError, DigitflowError) as error:
                    self.run.end("failed", self._first_failure() or describe(error))
                    with suppress(OSError, DigitflowError):
                        self._save()
                finally:
                    self._life.release()
                    with suppress(OSError):
                        Path(self._life.lock_file).unlink()
        return self.run

    def _conclude(self) -> None:
        run, pipeline = self.run, self.pipeline
        run.dataset, run.models = summarise(pipeline.entries)
        state, error = self.stopped or ("failed", self._first_failure())
        whole = not run.until
        if not self.stopped:
            publish_results(self.store, run, pipeline)
            if whole and not error:
                error = gates.objection(self.store, run, self.settings.gate)
        run.seconds = round(self.elapsed, 3)
        # In one step, so that `gc` never sees its entries as neither a live run's nor latest's.
        with self.store.lock(retention.LOCK):
            run.end(state if error else "completed", error)
            runs.save(self.store, run)
            if whole and not error:
                self.store.link(f"{run.name}/latest", f"results/{run.results}")
        if self.settings.operate.keep_runs and run.state != "interrupted":
            retention.expire(self.store, run.name)

    def _first_failure(self) -> str | None:
        return next(iter(self.run.failures()), None)

    def _save(self) -> None:
        with self._writing, self.store.lock(retention.LOCK):
            runs.save(self.store, self.run)


def _settle(outcome: Outcome, entry: Entry, computed: bool) -> None:
    outcome.state, outcome.dir = "computed" if computed else "cached", str(entry.folder)
    if not computed:
        outcome.reason = (
            "another run computed it" if outcome.reason else "nothing that it depends on has changed"
        )


def as_json(store: Store, run: Run) -> dict[str, Any]:
    """The object that `--json` prints."""
    report = run.folder(store) / "report.html" if "report.html" in run.files else None
    return {
        "run": run.id,
        "name": run.name,
        "state": run.state,
        "error": run.error,
        "seconds": run.seconds,
        "report": report and str(report),
        "stages": {name: vars(outcome) for name, outcome in run.stages.items()},
        "dataset": run.dataset,
        "models": run.models,
    }
