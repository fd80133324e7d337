"""A walk through the DAG with given settings: what each stage's key is, and why it is or is not cached."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any, Literal, Self

from ..tasks.download.source import Source, inspect
from ..tasks.errors import DigitflowError, TransientError, UsageError
from ..tasks.stage import Stage
from ..tasks.store.digests import digest_file, digest_value
from ..tasks.store.entry import Entry, Miss
from ..tasks.store.folder import Store
from ..tasks.store.keys import explain
from . import runs
from .dag import needed_for
from .provenance import describe_run
from .settings import Settings
from .step import Step, make_key

RECENT_RUNS = 10


@dataclass(frozen=True)
class Verdict:
    state: Literal["cached", "stale", "waiting"]
    reason: str
    dir: str | None = None


class Pipeline:
    def __init__(
        self, store: Store, settings: Settings, until: Iterable[str] = (), refresh: Iterable[str] = ()
    ) -> None:
        self.store = store
        self.settings = settings
        self.until, self.refresh = list(until), list(refresh)
        needed_for(self.refresh)
        self.stages = needed_for(self.until)
        if beyond := sorted(set(self.refresh) - {stage.name for stage in self.stages}):
            raise UsageError(f"--refresh names {beyond[0]}, which --until leaves out of the run.")
        self.entries: dict[str, Entry] = {}
        self.failures: dict[str, str] = {}
        self.values = settings.resolved()
        self._source: Source | None = None

    def variant(self, settings: Settings) -> Self:
        """A walk that goes on from here with other settings for the stages that are left."""
        other = copy(self)
        other.settings, other.values = settings, settings.resolved()
        other.entries, other.failures = dict(self.entries), {}
        return other

    def missing_inputs(self, stage: Stage) -> list[str]:
        return [name for name in stage.inputs.values() if name not in self.entries]

    def step(self, stage: Stage, pulse: Callable[[], None] = lambda: None) -> Step:
        values = {
            name: value
            for name, value in self.values.items()
            if name in stage.settings or name.partition(".")[0] in stage.settings
        }
        unkeyed = self.settings.unkeyed_names()
        keyed = {name: value for name, value in values.items() if name not in unkeyed}
        files = self._digest_files(keyed)
        inputs = {role: self.entries[name] for role, name in stage.inputs.items() if name in self.entries}
        context: dict[str, Any] = {}
        identity: dict[str, str] = {}
        if stage.name == "download":
            checksum, timeout = values["download.checksum"], values["download.timeout"]
            self._source = inspect(self.settings.source, checksum, timeout, self.store.memo, pulse)
            context, identity = dict(self._source.request), {"the source": self._source.identity}
            if "etags" in context and (earlier := self._earlier_download()):
                context["earlier"] = earlier.folder
        elif stage.name == "report":
            context = describe_run(self.settings, self.entries, self.failures)
            identity = {f"the run's {name}": digest_value(value) for name, value in context.items()}
        key = make_key(self.store, stage, keyed | files, inputs, identity)
        source = self._source if "download" in (stage.name, *stage.inputs) else None

        def recheck() -> list[str]:
            return [keyed[name] for name, now in self._digest_files(keyed).items() if now != files[name]]

        return Step(stage, key, values, inputs, context, source, recheck)

    def forced(self, step: Step) -> str | None:
        """Why the step must run even if it is cached."""
        if step.stage.name in self.refresh:
            return "--refresh"
        if step.stage.name == "download" and step.source and step.source.unverifiable:
            return "the server cannot say whether the file changed"
        return None

    def look_up(self, step: Step) -> Entry | str:
        """The step's entry, or the reason that it must run."""
        if reason := self.forced(step):
            return reason
        found = self.store.find(step.key.address)
        return found.damage or self._explain(step) if isinstance(found, Miss) else found

    def plan(self) -> dict[str, Verdict]:
        return {stage.name: self._judge(stage) for stage in self.stages}

    def _judge(self, stage: Stage) -> Verdict:
        if missing := self.missing_inputs(stage):
            return Verdict("waiting", f"on {missing[0]}")
        try:
            found = self.look_up(self.step(stage))
        except TransientError as error:
            return Verdict("stale", str(error))
        if isinstance(found, str):
            return Verdict("stale", found)
        self.entries[stage.name] = found
        return Verdict("cached", "nothing that it depends on has changed", str(found.folder))

    def _explain(self, step: Step) -> str:
        for outcome in self._earlier(step.stage.name):
            if outcome.address == step.key.address:
                return "it did not finish last time" if outcome.state == "failed" else "its files are gone"
            if outcome.address and (manifest := self.store.manifest(outcome.address)):
                return explain(manifest.key, step.key) + self._source_changes(step)
        return "nothing cached"

    def _source_changes(self, step: Step) -> str:
        snapshot = step.source.snapshot if step.source and step.stage.name == "download" else None
        if not snapshot or not (earlier := self._earlier_download()):
            return ""
        old, new = earlier.read_json("files.json"), snapshot.digests
        changes = {
            "added": [name for name in new if name not in old],
            "removed": [name for name in old if name not in new],
            "edited": [name for name in new if old.get(name, new[name]) != new[name]],
        }
        parts = [
            f"{files[0] if len(files) == 1 else f'{len(files):,} files'} {verb}"
            for verb, files in changes.items()
            if files
        ]
        return f": {', '.join(parts)}" if parts else ""

    def _earlier_download(self) -> Entry | None:
        found = (self.store.find(each.address) for each in self._earlier("download") if each.address)
        return next((entry for entry in found if isinstance(entry, Entry)), None)

    def _earlier(self, stage: str) -> list[runs.Outcome]:
        return [run.stages[stage] for run in self._recent if stage in run.stages]

    @cached_property
    def _recent(self) -> list[runs.Run]:
        """This name's last runs, and then this source's under any name."""
        own, every = (
            islice(runs.history(self.store, name), RECENT_RUNS) for name in (self.settings.run_name, None)
        )
        same_source = (run for run in every if run.settings["source"] == self.values["source"])
        return [run for run in chain(own, same_source) if run.state != "running"]

    def _digest_files(self, values: dict[str, Any]) -> dict[str, str]:
        """A setting that names a file is keyed on its content."""
        try:
            paths = self.settings.paths().items()
            return {name: f"sha256:{digest_file(path)[:12]}" for name, path in paths if name in values}
        except OSError as error:
            raise DigitflowError(f"Cannot read {error.filename}: {error.strerror}.") from None
