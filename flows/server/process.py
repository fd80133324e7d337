"""The server's process: `python -m digitflow.flows.server.process KIND PORT`."""

import os
import socket
import sys
from importlib import import_module
from typing import cast

from filelock import FileLock, Timeout

from ...tasks.collector import collecting_seldom
from .home import Kind, Place, folder, password
from .proxy import bypass_proxy
from .telemetry import switch_off_telemetry


@collecting_seldom()
def main(kind: Kind, port: int) -> None:
    place = Place(kind)
    lock = FileLock(place.file("lock"))
    try:
        lock.acquire(timeout=1)
    except Timeout:
        return  # Another run started one at the same moment.
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        sys.exit(f"port {port}: {error.strerror}. Choose another with --port.")
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
    switch_off_telemetry()
    bypass_proxy()
    os.environ.update(
        PREFECT_SERVER_API_AUTH_STRING=password(),
        PREFECT_API_AUTH_STRING=password(),
        PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS=origin,
        PREFECT_SERVER_UI_API_URL="/api",  # Relative, so that the UI also works through a tunnel.
        PREFECT_SERVER_UI_STATIC_DIRECTORY=str(folder() / "ui"),
        PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT="false",
        PREFECT_UI_URL=origin,
        # One at a time, task records fall behind and are lost when the server stops.
        PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE="1000",
        PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE="100",
        PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL="1",
    )
    # Prefect reads its settings as it is imported.
    import_module(".serve", __package__).serve(place, listener, f"{origin}/api")
    os._exit(0)  # The work is saved, and the run's process is waiting: skip the interpreter's slow teardown.


if __name__ == "__main__":
    main(cast(Kind, sys.argv[1]), int(sys.argv[2]))
