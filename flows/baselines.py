"""The pipeline as a Prefect flow."""

from prefect.runtime import flow_run

from . import ui
from .engine import served_flow, session_for, submit_stages, supervise, verdict
from .results import Results
from .settings import Settings


@served_flow("digitflow")
def baselines(
    settings: Settings | None = None, until: list[str] | None = None, refresh: list[str] | None = None
) -> Results:
    """Check a set of small labelled images, fit the standard baselines to it, and report on them.

    Args:
        settings: The source, and everything about how it is processed.
        until: Run only these stages and what they need.
        refresh: Compute these stages even if they are cached.
    """
    retried = flow_run.get_run_count() > 1  # The UI's Retry must redo only what is unfinished.
    with session_for(
        settings or Settings(), until=until or (), refresh=() if retried else refresh or ()
    ) as session:
        futures = submit_stages(session, session.pipeline, session.pipeline.stages, {})
        supervise(session, list(futures.values()))
    if not session.stopped:
        ui.show_run(session)
    return verdict(session, Results(session.store, session.run))
