"""digitflow run"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ...tasks.errors import DigitflowError
from ...tasks.store.folder import Store
from ..pipeline import Pipeline
from ..runs import Run
from ..session import Session, as_json
from ..settings import Settings
from ..tables import model_rows
from . import options
from .launch import has_server, launch, leave
from .lines import Lines
from .output import say, say_table


def add_arguments(parser: ArgumentParser) -> None:
    options.add_settings(parser)
    options.add_stages(parser)


def main(arguments: Namespace) -> NoReturn:
    execute(options.settings_from(arguments), arguments.until, arguments.refresh, arguments.json)


def execute(settings: Settings, until: Sequence[str], refresh: Sequence[str], json: bool) -> NoReturn:
    session = Session(settings, until, refresh)
    planned = Pipeline(session.store, settings, until, refresh)
    try:
        with suppress(DigitflowError):  # The flow will meet it again, and record it against its stage.
            if not has_server():
                planned.plan()
        adopted = session.adopt(planned)
    except KeyboardInterrupt:
        session.stop("interrupted")
        adopted = False
    if adopted:
        for name, outcome in session.run.stages.items():
            Lines().ended(name, outcome)
    elif not session.stopped:
        stale = [stage for stage in planned.stages if stage.name not in planned.entries]
        launch(session, "baselines", (settings, list(until), list(refresh)), stale)
    run = session.finish()
    if json:
        options.print_json(as_json(session.store, run))
    else:
        summarise(session.store, run)
    explain_failure(run)
    leave(run)


def summarise(store: Store, run: Run) -> None:
    if data := run.dataset:
        counts = ", ".join(f"{count:,} {split}" for split, count in data["counts"].items() if count)
        say(f"\n{run.name}: {len(data['classes'])} classes; {counts}; scored on {data['scored']}")
        for sentence in (*data["understood"], *data["notes"], *data["warnings"]):
            say(f"  {sentence}")
    if run.models:
        say()
        say_table(model_rows(run.models))
    if "report.html" in run.files:
        is_latest = run.state == "completed" and not run.until
        folder = store.root / run.name / "latest" if is_latest else run.folder(store)
        shown = os.path.relpath(folder) if folder.is_relative_to(Path.cwd()) else folder
        say(f"\nReport: {Path(shown) / 'report.html'}")
    elif run.state == "completed":
        say(f"\nArtifacts: {next(reversed(run.stages.values())).dir}")


def explain_failure(run: Run) -> None:
    if run.state == "interrupted":
        again = "The same command" if run.kind == "sweep" else "`digitflow resume`"
        say(f"\nInterrupted. {again} goes on from here.", sys.stderr)
    elif run.state == "failed":
        for failure in run.failures() or [str(run.error)]:
            say(f"\n{failure}", sys.stderr)
