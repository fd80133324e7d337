"""Runs a flow for the command line: its server, its progress display, and Ctrl-C."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from importlib import import_module
from typing import NoReturn

from ...tasks.errors import describe
from ...tasks.stage import Stage
from ...tasks.store import code
from ..runs import Run
from ..server.errors import plain_errors
from ..server.home import Place, attended, users_api_url
from ..server.lease import leased
from ..session import OPENED, Session
from .lines import Lines
from .main import INTERRUPTED

# How long an interrupted run is given to wind down. Whatever is cut off after that is safe to cut off.
WIND_DOWN_SECONDS = 1.5


def has_server() -> bool:
    return Place("up").api_url() is not None or users_api_url() is not None


def launch(session: Session, flow: str, parameters: Sequence[object], stale: Iterable[Stage]) -> None:
    """Call the flow of that name in a thread, so that this one hears Ctrl-C whatever a stage is doing."""
    done = threading.Event()

    def work() -> None:
        OPENED.set(session)
        try:
            with plain_errors(), ExitStack() as stack:
                if not has_server():
                    _warm_up(stack.enter_context(leased("temporary")).is_ready, stale)
                session.pulse()
                stack.enter_context(attended(session.run.title))
                getattr(import_module(f"..{flow}", __package__), flow)(*parameters)
        except BaseException as error:
            session.stop(describe(error), "failed")  # A run that ended keeps its own verdict.
        finally:
            done.set()

    display: Lines = import_module(".live", __package__).Live() if sys.stderr.isatty() else Lines()
    with display as session.watcher:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            threading.Thread(target=work, daemon=True).start()
            while not done.wait(0.2):
                pass
        except KeyboardInterrupt:
            for each in (signal.SIGINT, signal.SIGTERM):
                signal.signal(each, signal.SIG_IGN)
            session.stop("interrupted")
            done.wait(WIND_DOWN_SECONDS)
    session.finish()


def leave(run: Run) -> NoReturn:
    """Exit at once. Python's own exit is slow, and would wait for a stage that is still winding down."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit({"completed": 0, "interrupted": INTERRUPTED}.get(run.state, 1))


def _warm_up(is_ready: Callable[[], bool], stages: Iterable[Stage]) -> None:
    """Use the time that the server takes to start for the imports that the run will need."""
    import_module("..engine", __package__)
    for stage in stages:
        if not is_ready():
            with suppress(Exception):  # The stage itself will meet it again, and report it.
                code.load(stage.computation)
