"""Prefect's own server, with a watch on the processes that use it."""

import logging
import socket
import threading
import time

import uvicorn
from filelock import FileLock
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId, FlowRunFilterName
from prefect.server.api.server import create_app
from prefect.states import Crashed

from ...tasks.store.files import write_whole
from .home import Place, abandoned, folder, gate, password

DIED = "The process that was running it ended without warning."


def serve(place: Place, listener: socket.socket, api_url: str) -> None:
    with gate():
        if not place.is_wanted():
            return
    app = create_app(ephemeral=place.kind == "temporary")
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    migrating = FileLock(folder() / "database.lock", thread_local=False)  # Both servers share a database.
    migrating.acquire()
    threading.Thread(target=_watch, args=(server, place, api_url, migrating), daemon=True).start()
    server.run([listener])
    if not server.started:
        raise SystemExit(1)


def _watch(server: uvicorn.Server, place: Place, api_url: str, migrating: FileLock) -> None:
    try:
        while not server.started:
            time.sleep(0.02)
        migrating.release()
        write_whole(place.file("url"), api_url.encode())
        wanted = True
        while wanted:
            time.sleep(0.1)
            with gate():
                if not (wanted := place.is_wanted()):
                    place.file("url").unlink()
            try:
                for name in abandoned():
                    _mark_crashed(api_url, name)
            except Exception:
                logging.getLogger("prefect.server").exception("Could not mark a dead run as crashed")
    finally:
        server.should_exit = True


def _mark_crashed(api_url: str, name: str) -> None:
    time.sleep(1.2)  # Its last task records are still on their way to the database.
    with SyncPrefectClient(api_url, auth_string=password()) as client:
        for run in client.read_flow_runs(flow_run_filter=FlowRunFilter(name=FlowRunFilterName(any_=[name]))):
            if run.state and not run.state.is_final():
                client.set_flow_run_state(run.id, Crashed(message=DIED), force=True)
            for task in client.read_task_runs(
                flow_run_filter=FlowRunFilter(id=FlowRunFilterId(any_=[run.id]))
            ):
                if task.state and task.state.is_running():
                    client.set_task_run_state(task.id, Crashed(message=DIED), force=True)
