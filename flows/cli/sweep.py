"""digitflow sweep"""

import shlex
from argparse import ArgumentParser, Namespace
from typing import Any, NoReturn

from ...tasks.errors import UsageError
from ..grid import combinations, spell, swept_model
from ..provenance import command_for
from ..session import Session, as_json
from ..settings import Settings
from ..tables import model_rows, trial_rows
from . import options
from .launch import launch, leave
from .output import say, say_table
from .run import explain_failure


def add_arguments(parser: ArgumentParser) -> None:
    options.add_settings(parser)
    parser.add_argument("--seeds", type=int, default=1, metavar="N", help="seeds per combination; default: 1")
    parser.add_argument(
        "--model", help="the model to rank; default: the one whose settings are swept, else cnn"
    )
    parser.description = "Try every combination of the values in --set KEY=A,B and rank them."


def main(arguments: Namespace) -> NoReturn:
    if arguments.seeds < 1:
        raise UsageError("--seeds must be at least 1.")
    settings, grid = _settings_and_grid(arguments)
    model = swept_model(grid, arguments.model)
    session = Session(settings, [f"evaluate_{model.name}"], kind="sweep")
    launch(session, "sweep", (settings, grid, arguments.seeds, model.name), session.pipeline.stages)
    run = session.run
    if arguments.json:
        options.print_json(as_json(session.store, run) | {"ranking": run.ranking, "winner": run.winner})
    elif run.ranking and run.state != "interrupted":
        say()
        say_table(trial_rows(run.ranking))
        if run.models and run.dataset:
            say(
                f"\nThe winner, {spell(run.winner or {}) or 'as given'}, scored on {run.dataset['scored']}:\n"
            )
            say_table(model_rows(run.models))
            say(f"\nTo make it the latest run: {_command(session.settings)}")
    explain_failure(run)
    leave(run)


def _command(settings: Settings) -> str:
    is_default = settings.store == Settings().anchored().store
    return command_for(settings) + ("" if is_default else f" --store {shlex.quote(str(settings.store))}")


def _settings_and_grid(arguments: Namespace) -> tuple[Settings, dict[str, list[Any]]]:
    """A value with commas is a list of values to try, unless the setting itself is a list."""
    assignments = dict(map(options.split_assignment, arguments.set))
    listed = {
        name: [part.strip() or None for part in text.split(",")]
        for name, text in assignments.items()
        if "," in text and isinstance(options.from_text(name, text), str)
    }
    arguments.set = [f"{name}={text}" for name, text in assignments.items() if name not in listed]
    settings = options.settings_from(arguments)
    swept_model(listed, arguments.model)
    grid: dict[str, list[Any]] = {name: [] for name in listed}
    for values in combinations(listed):
        checked = options.build_settings(settings.given() | values).given()
        for name in grid:
            grid[name] += [] if checked.get(name) in grid[name] else [checked.get(name)]
    return settings, grid
