"""Training on a work pool, as the worker sees it: one stage of a parent run, through the shared store."""

import json
import platform
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from itertools import count
from threading import Event
from typing import Any

import httpx
from prefect import flow, get_client, get_run_logger
from prefect.client.schemas.objects import State
from prefect.runtime import flow_run
from prefect.states import Cancelled, Completed, Failed

from ..tasks.errors import DigitflowError, StoppedError
from ..tasks.store.entry import Entry
from ..tasks.store.folder import Store
from ..tasks.store.keys import Key, software_changes
from ..tasks.store.location import open_store
from ..tasks.store.marker import MARKER
from .dag import STAGES
from .pool import BEAT_LABEL, FLOW_NAME, is_cancelled
from .step import Monitor, Step, compute, make_key

BEAT_SECONDS = 2


@flow(name=FLOW_NAME, persist_result=False)
def train(
    store: str, key: dict[str, Any], settings: dict[str, Any], inputs: dict[str, str], refresh: bool
) -> State:
    """Train one network for a pipeline run. The pipeline starts this flow itself when `train.pool` is set."""
    stopping = Event()
    latest: list[Any] = [0, 0, f"starting on {platform.node()}"]

    def pulse() -> None:
        if stopping.is_set():
            raise StoppedError("cancelled")

    def progress(done: float, total: float, note: str) -> None:
        latest[:] = done, total, note
        pulse()

    def work() -> State:
        shared = _open_shared(store)
        step = _rebuild(shared, Key(**key), settings, inputs)
        entry, computed = compute(shared, step, refresh, Monitor(pulse, progress, get_run_logger().info))
        shared.trim_copies()
        where = f"Trained on {entry.manifest.facts.get('device')} by the worker on {platform.node()}"
        return Completed(message=where) if computed else Completed(name="Cached", message="Already trained")

    with ThreadPoolExecutor(1) as thread, get_client(sync_client=True) as client:
        result = thread.submit(copy_context().run, work)
        try:
            beats = count()
            while not result.done():
                with suppress(httpx.HTTPError):
                    client.update_flow_run_labels(
                        flow_run.id, {BEAT_LABEL: json.dumps([next(beats), *latest])}
                    )
                if wait([result], BEAT_SECONDS).not_done and is_cancelled():
                    return Cancelled(message="Its parent run was stopped.")
            return result.result()
        except DigitflowError as error:
            return Failed(message=str(error))
        finally:
            stopping.set()


def _open_shared(location: str) -> Store:
    """The parent's store, or else DIGITFLOW_STORE, for a machine that mounts it elsewhere."""
    for store in map(open_store, (location, None)):
        if store.read(MARKER) is not None:
            store.create()
            return store
    raise DigitflowError(
        f"The worker on {platform.node()} cannot see the store {location}. "
        "Mount it there and name it in DIGITFLOW_STORE, or use an s3:// store."
    )


def _rebuild(store: Store, wanted: Key, settings: dict[str, Any], addresses: dict[str, str]) -> Step:
    """The parent's step, provided that this machine would compute the very same thing."""
    if wanted.stage not in STAGES:
        raise DigitflowError(
            f"The worker on {platform.node()} was refused: its code has no stage {wanted.stage}."
        )
    stage = STAGES[wanted.stage]
    if differences := software_changes(wanted, make_key(store, stage, {}, {}, {})):
        raise DigitflowError(
            f"The worker on {platform.node()} was refused, as its software is not the parent's "
            f"(parent → worker): {'; '.join(differences)}. Install the same on both machines."
        )
    found = {role: store.find(address) for role, address in addresses.items()}
    inputs = {role: entry for role, entry in found.items() if isinstance(entry, Entry)}
    key = make_key(store, stage, wanted.settings, inputs, {})
    if key.address != wanted.address:
        raise DigitflowError(
            f"The worker on {platform.node()} does not find the parent's data in {store.location}."
        )
    return Step(stage, key, settings, inputs)
