"""digitflow runs"""

from argparse import ArgumentParser, Namespace
from datetime import datetime
from itertools import islice

from ...tasks.errors import UsageError, nearest
from ...tasks.store.location import open_store
from .. import runs
from . import options
from .output import say, say_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="list only this name's runs")
    parser.add_argument(
        "--limit", type=int, default=50, metavar="N", help="the newest N; 0 for all; default: 50"
    )
    options.add_store(parser)


def main(arguments: Namespace) -> int:
    store = open_store(arguments.store)
    if arguments.name and (known := runs.names(store)) and arguments.name not in known:
        raise UsageError(f"There are no runs named {arguments.name}. {nearest(arguments.name, known)}")
    history = list(islice(runs.history(store, arguments.name), max(arguments.limit, 0) or None))
    latest = {run.id for name in {run.name for run in history} if (run := runs.latest(store, name))}
    if arguments.json:
        options.print_json([{"run": run.id, "latest": run.id in latest} | vars(run) for run in history])
    elif history:
        header = ("Run", "Name", "Started", "State", "Time", "Computed", "Best model", "")
        say_table([header, *(_row(run, run.id in latest) for run in history)])
    else:
        say(f"There are no runs in {store.location}.")
    return 0


def _row(run: runs.Run, is_latest: bool) -> tuple[str, ...]:
    computed = sum(outcome.state == "computed" for outcome in run.stages.values())
    best = max(run.models, key=lambda name: run.models[name]["accuracy"], default=None)
    return (
        run.id,
        run.name,
        f"{datetime.fromisoformat(run.started).astimezone():%Y-%m-%d %H:%M}",
        run.state,
        f"{run.seconds:.1f} s" if run.seconds else "",
        f"{computed} of {len(run.stages)}",
        f"{best} {run.models[best]['accuracy']:.2%}" if best else "",
        "latest"
        if is_latest
        else (run.error or "").partition("\n")[0][:70] or ("sweep" if run.kind == "sweep" else ""),
    )
