"""Pointing Prefect's client at the right server, for the length of a block."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogHandler
from prefect.settings import get_current_settings, temporary_settings

from .home import Place, password
from .lease import leased
from .proxy import bypass_proxy

# The least that Prefect allows. A run that misses a few is marked as crashed.
HEARTBEAT_SECONDS = 30


@contextmanager
def connected() -> Iterator[None]:
    """The user's own server; else that of `digitflow up`; else a temporary one on the same database."""
    bypass_proxy()
    with ExitStack() as stack:
        updates: dict[Any, Any] = {"PREFECT_FLOWS_HEARTBEAT_FREQUENCY": HEARTBEAT_SECONDS}
        if not get_current_settings().api.url:
            url = Place("up").api_url() or stack.enter_context(leased("temporary")).api_url()
            updates |= {"PREFECT_API_URL": url, "PREFECT_API_AUTH_STRING": password()}
        stack.enter_context(temporary_settings(updates))
        stack.callback(flush)  # The server may be about to stop, or this process to exit at once.
        yield


def flush() -> None:
    """Send the task records and logs that are still queued in this process."""
    EventsWorker.drain_all()
    APILogHandler().flush()
