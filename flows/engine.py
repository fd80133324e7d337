"""Stages as Prefect tasks, and what the flows that submit them have in common."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, ParamSpec, TypeVar, cast

from prefect import Flow, Task, get_client, get_run_logger
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.futures import PrefectFuture, wait
from prefect.runtime import deployment, flow_run
from prefect.states import Cancelled, Completed, Crashed, Failed
from prefect.tasks import exponential_backoff
from prefect.utilities.annotations import allow_failure

from ..tasks.errors import DigitflowError, TransientError, UsageError
from ..tasks.stage import Stage
from ..tasks.urls import redact
from . import step, ui
from .pipeline import Pipeline
from .pool import is_cancelled, train_on_pool
from .server.connect import connected, flush
from .server.home import attended
from .session import OPENED, Session
from .settings import Settings

P = ParamSpec("P")
R = TypeVar("R")

POLL_SECONDS = 3
GRACE_SECONDS = 30


class ServedFlow(Flow[P, R]):
    """A flow that finds or starts its server, and whose recorded parameters hold no secrets."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        with connected():
            return super().__call__(*args, **kwargs)

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        return _redacted(super().serialize_parameters(parameters))


def served_flow(name: str) -> Callable[[Callable[P, R]], ServedFlow[P, R]]:
    def run_name() -> str:
        return session.run.title if (session := OPENED.get()) else flow_run.get_name() or name

    return lambda function: ServedFlow(function, name=name, flow_run_name=run_name, persist_result=False)


@contextmanager
def session_for(settings: Settings, **request: Any) -> Iterator[Session]:
    """The session that the command line opened for this flow run, or else a new one."""
    with ExitStack() as stack:
        session = OPENED.get()
        stack.callback(OPENED.reset, OPENED.set(None))  # A subflow gets a session of its own.
        if session is None:
            if deployment.get_id():
                _refuse_relative(settings)
            session = Session(settings, **request)
            stack.enter_context(attended(session.run.title))
            with get_client(sync_client=True) as client:
                client.set_flow_run_name(flow_run.id, session.run.title)
        try:
            yield session
        except BaseException as error:
            session.stop(
                str(error) or type(error).__name__,
                "failed" if isinstance(error, Exception) else "interrupted",
            )
            raise
        finally:
            session.finish()


def submit_stages(
    session: Session,
    pipeline: Pipeline,
    stages: Sequence[Stage],
    earlier: Mapping[str, PrefectFuture[Any]],
    suffix: str = "",
) -> dict[str, PrefectFuture[Any]]:
    """One task a stage, each waiting for the tasks of its inputs."""
    futures: dict[str, PrefectFuture[Any]] = {}
    for stage in stages:
        inputs: list[Any] = [{**earlier, **futures}[name] for name in stage.inputs.values()]
        task = _task(session, pipeline, stage, stage.name + suffix)
        if stage.name == "report":  # It is made from whatever succeeded.
            inputs = [allow_failure(future) for future in inputs]
        futures[stage.name] = task.submit(wait_for=inputs)
    return futures


def supervise(session: Session, futures: Sequence[PrefectFuture[Any]]) -> None:
    """Wait for every task, stopping the run if it is cancelled in the UI or outlasts its time limit."""
    limit = session.settings.operate.time_limit
    stopped_at: float | None = None
    while wait(list(futures), timeout=POLL_SECONDS).not_done:
        if limit and session.elapsed > limit:
            session.stop(f"the run outlasted operate.time_limit, {limit:g} s", "failed")
        if is_cancelled():
            session.stop("cancelled in Prefect")
        if session.stopped and deployment.get_id() and not flow_run.get_parent_flow_run_id():
            stopped_at = stopped_at or session.elapsed
            if session.elapsed > stopped_at + GRACE_SECONDS:
                _abandon(session)
    if not session.stopped and (crashed := [each.state for each in futures if each.state.is_crashed()]):
        session.stop(crashed[0].message or "a task crashed", "failed")


def verdict(session: Session, result: R) -> R:
    """What a flow returns. Left to itself, Prefect would call a run with a failed task Completed."""
    if session.run.state == "interrupted":
        return cast(R, Cancelled(message=session.run.error))
    if session.run.state == "failed":
        raise DigitflowError(_sendable(session.run.error))
    return result


def _task(session: Session, pipeline: Pipeline, stage: Stage, label: str) -> Task[..., Any]:
    train = pipeline.settings.train
    compute = partial(train_on_pool, train, label) if stage.on_worker and train.pool else step.compute

    def perform() -> State:
        logger = get_run_logger()

        def log(message: str) -> None:
            logger.info(_sendable(message))

        try:
            outcome = session.perform(
                pipeline, stage, label, compute=compute, progress=ui.progress_bar(label), log=log
            )
        except DigitflowError as error:  # Anything else is a bug, and its traceback belongs in the log.
            message = _sendable(str(error))
            return Failed(message=message, data=type(error)(message))
        name = "Cached" if outcome.state == "cached" else "Completed"
        return Completed(name=name, message=_sendable(outcome.reason), data=outcome.dir)

    # The store is the only cache: Prefect's own would report a hit for files that are gone.
    return Task(
        perform,
        name=stage.name,
        task_run_name=label,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=pipeline.values["download.retries"],
        retry_delay_seconds=exponential_backoff(1),
        retry_condition_fn=lambda task, run, state: isinstance(state.data, TransientError),
    )


def _abandon(session: Session) -> None:
    """A stage is hung in a call that cannot be interrupted, and would block the schedule. End the process."""
    run = session.finish()
    with get_client(sync_client=True) as client:
        client.set_flow_run_state(flow_run.id, Crashed(message=run.error), force=True)
    flush()
    os._exit(1)


def _refuse_relative(settings: Settings) -> None:
    for name, path in settings.paths().items():
        if not path.expanduser().is_absolute():
            raise UsageError(
                f"A deployed run starts in an empty folder, so {name} must be absolute, not {path}."
            )


def _sendable(text: str | None) -> str:
    """A file name that is not UTF-8 would cost Prefect this record and those that follow it."""
    return (text or "").encode(errors="backslashreplace").decode()


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _redacted(each) for name, each in value.items()}
    return redact(value) if isinstance(value, str) else value
