"""digitflow resume"""

import sys
from argparse import ArgumentParser, Namespace
from typing import NoReturn

from ...tasks.errors import UsageError
from ...tasks.store.folder import Store
from ...tasks.store.location import open_store
from .. import runs
from . import options
from .output import say
from .run import execute


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "run", nargs="?", help="a run's id, or a name; default: the latest that did not finish"
    )
    options.add_store(parser)


def main(arguments: Namespace) -> NoReturn:
    store = open_store(arguments.store)
    run = _choose(store, arguments.run)
    if run.kind == "sweep":
        raise UsageError(
            f"Run {run.id} is a sweep. Give the same `digitflow sweep` again: its trials are cached."
        )
    settings = options.build_settings(run.chosen | {"store": store.location})
    # Repeating a refresh would drop its checkpoint, so do that only where the old entry still stands.
    refresh = [
        name
        for name in run.refresh
        if name in run.stages
        and run.stages[name].state != "computed"
        and (run.stages[name].address is None or store.manifest(str(run.stages[name].address)))
    ]
    say(f"Resuming {run.title}", sys.stderr)
    execute(settings, run.until, refresh, arguments.json)


def _choose(store: Store, wanted: str | None) -> runs.Run:
    if wanted and wanted not in runs.names(store):
        return runs.find(store, wanted)
    for run in runs.history(store, wanted):
        if run.state in ("failed", "interrupted"):
            return run
    whose = f" of {wanted}" if wanted else ""
    raise UsageError(f"There is no failed or interrupted run{whose} in {store.location}.")
