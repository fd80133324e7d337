"""Training on another work pool, as the parent sees it: start the child run, and watch it to its end."""

import json
import time
from contextlib import suppress
from typing import cast
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.objects import FlowRun, State, WorkerStatus
from prefect.deployments import run_deployment
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Cancelled, Cancelling, Crashed

from ..tasks.errors import DigitflowError
from ..tasks.store.entry import Entry
from ..tasks.store.folder import Store
from .settings import Train
from .step import Monitor, Step

FLOW_NAME = "digitflow-train"
# The child rewrites this label on its own flow run every few seconds: its progress, and proof of life.
BEAT_LABEL = "digitflow.beat"


def train_on_pool(
    train: Train, label: str, store: Store, step: Step, refresh: bool, monitor: Monitor
) -> tuple[Entry, bool]:
    parameters = {
        "store": store.location,
        "key": step.key.parts,
        "settings": dict(step.settings),
        "inputs": {role: entry.address for role, entry in step.inputs.items()},
        "refresh": refresh,
    }
    name = f"{FLOW_NAME}/{train.pool}"
    try:
        child = cast(FlowRun, run_deployment(name, parameters=parameters, flow_run_name=label, timeout=0))
    except ObjectNotFound:
        raise DigitflowError(
            f"train.pool is {train.pool}, but this Prefect server has no deployment {name}. "
            "Start `digitflow up`, or leave train.pool empty to train here."
        ) from None
    monitor.begin()
    with get_client(sync_client=True) as client:
        try:
            ending = _follow(client, child.id, train, monitor)
        except BaseException:
            _cancel(client, child.id)
            raise
    monitor.log(ending.message or "")
    entry = store.find(step.key.address)
    if not isinstance(entry, Entry):
        raise DigitflowError(
            f"The worker's model is not in {store.location}. Both machines must share one store."
        )
    return entry, ending.name != "Cached"


def is_cancelled() -> bool:
    """Whether someone has cancelled the current flow run."""
    with suppress(httpx.HTTPError, ObjectNotFound), get_client(sync_client=True) as client:
        state = client.read_flow_run(flow_run.id).state
        return bool(state and (state.is_cancelling() or state.is_cancelled()))
    return False


def _follow(client: SyncPrefectClient, child: UUID, train: Train, monitor: Monitor) -> State:
    sign, heard = None, time.monotonic()
    while True:
        run = client.read_flow_run(child)
        state, beat = cast(State, run.state), run.labels.get(BEAT_LABEL)
        if state.is_completed():
            return state
        if state.is_final():
            raise DigitflowError(f"on pool {train.pool}, {state.name}: {state.message}")
        queued = state.is_scheduled()
        if (queued, beat) != sign or (queued and _has_worker(client, str(train.pool))):
            sign, heard = (queued, beat), time.monotonic()
        elif time.monotonic() - heard > train.patience:
            waited = f"for {train.patience:g} s (train.patience)"
            cause = (
                f"Pool {train.pool} has had no worker online {waited}. "
                f"Start one with `prefect worker start --pool {train.pool} --limit 1`."
                if queued
                else f"The worker on pool {train.pool} has been silent {waited}: it was killed or cut off."
            )
            client.set_flow_run_state(child, Crashed(message=cause), force=True)
            raise DigitflowError(cause)
        _, done, total, note = json.loads(str(beat)) if beat else (0, 0, 0, f"waiting for pool {train.pool}")
        monitor.progress(done, total, note)
        time.sleep(1)


def _has_worker(client: SyncPrefectClient, pool: str) -> bool:
    """A paused pool counts as having none, since its workers take no runs."""
    workers = client.read_workers_for_work_pool(pool)
    return (
        any(each.status == WorkerStatus.ONLINE for each in workers)
        and not client.read_work_pool(pool).is_paused
    )


def _cancel(client: SyncPrefectClient, child: UUID) -> None:
    with suppress(httpx.HTTPError, ObjectNotFound):
        state = client.read_flow_run(child).state
        if state and not state.is_final():
            ending = Cancelling if state.is_running() else Cancelled
            client.set_flow_run_state(child, ending(message="Its parent run was stopped."), force=True)
