"""A sweep as a Prefect flow: trials on a validation split, and then the winner alone on the scored split."""

from collections.abc import Sequence
from typing import Any

from prefect.futures import PrefectFuture

from ..tasks.stage import Model, Stage
from . import ui
from .dag import STAGES, needed_for
from .engine import served_flow, session_for, submit_stages, supervise, verdict
from .grid import combinations, rank, spell, swept_model
from .pipeline import Pipeline
from .results import Results
from .session import Session
from .settings import Settings
from .tables import trial_rows

Futures = dict[str, PrefectFuture[Any]]


@served_flow("digitflow-sweep")
def sweep(
    settings: Settings, grid: dict[str, list[Any]], seeds: int = 1, model: str | None = None
) -> Results:
    """Try every combination of some settings of one model, and score the best.

    Args:
        settings: What the trials have in common.
        grid: The values to try, by dotted name.
        seeds: How many seeds to train each combination with, counting up from `settings.seed`.
        model: The model to rank, where the grid does not show it.
    """
    swept = swept_model(grid, model)
    branch = [swept.fit.name, f"evaluate_{swept.name}"]
    with session_for(settings, until=branch[1:], kind="sweep") as session:
        checked = _complete(session, session.pipeline, needed_for(["validate"]), {})
        tuning = session.pipeline.variant(session.settings.changed({"stack.tuning": True}))
        stacked = _complete(session, tuning, [STAGES["stack"]], checked, " [tuning]")
        if "stack" in tuning.entries:
            stages = [STAGES[name] for name in branch]
            session.run.ranking = _try_all(session, tuning, stages, stacked, swept, grid, seeds)
            ui.show(
                session.run.name, "sweep", "The trials, ranked", ui.table(trial_rows(session.run.ranking))
            )
            if session.run.winner is not None and not session.stopped:
                session.continue_with(session.settings.changed(session.run.winner))
                _complete(session, session.pipeline, [STAGES["stack"], *stages], checked)
    return verdict(session, Results(session.store, session.run))


def _complete(
    session: Session, pipeline: Pipeline, stages: Sequence[Stage], earlier: Futures, suffix: str = ""
) -> Futures:
    futures = submit_stages(session, pipeline, stages, earlier, suffix)
    supervise(session, list(futures.values()))
    return futures


def _try_all(
    session: Session,
    tuning: Pipeline,
    stages: Sequence[Stage],
    earlier: Futures,
    model: Model,
    grid: dict[str, list[Any]],
    seeds: int,
) -> list[dict[str, Any]]:
    first = tuning.settings.seed
    chosen_seeds = range(first, first + (seeds if "seed" in model.shared_settings else 1))
    trials: list[tuple[dict[str, Any], list[Pipeline]]] = []
    futures: list[PrefectFuture[Any]] = []
    for values in combinations(grid):
        trials.append((values, []))
        for seed in chosen_seeds:
            own = values | {"seed": seed}
            trial = tuning.variant(tuning.settings.changed(own))
            futures += submit_stages(session, trial, stages, earlier, f" [{spell(own)}]").values()
            trials[-1][1].append(trial)
    supervise(session, futures)
    return rank([(values, [_accuracy(trial, model) for trial in each]) for values, each in trials])


def _accuracy(trial: Pipeline, model: Model) -> float | None:
    evaluation = trial.entries.get(f"evaluate_{model.name}")
    return evaluation and max(each["accuracy"] for each in evaluation.read_json("metrics.json").values())
