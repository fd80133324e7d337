"""digitflow up"""

import os
import signal
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, suppress
from importlib import import_module

from ...tasks.errors import DigitflowError, UsageError, nearest
from ...tasks.store.location import open_store
from ...tasks.urls import redact
from ..server.errors import plain_errors
from ..server.home import Place, password_file, users_api_url
from ..server.lease import leased
from .output import say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=4200, metavar="N", help="default: 4200")
    parser.add_argument(
        "--workers", metavar="POOL,POOL", help="the pools to start a worker for, or none; default: cpu,gpu"
    )
    parser.add_argument(
        "--store", metavar="DIR_OR_URL", help="for deployed runs; default: DIGITFLOW_STORE, else ./artifacts"
    )


def main(arguments: Namespace) -> int:
    if not 0 <= arguments.port <= 65_535:
        raise UsageError("--port must be from 0 to 65535.")
    store = open_store(arguments.store).location
    os.environ["DIGITFLOW_STORE"] = store  # Trainings inherit it, and start in another folder.
    theirs, place = users_api_url(), Place("up")
    if running := place.api_url():
        raise UsageError(f"`digitflow up` is already running, at {running.removesuffix('/api')}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with plain_errors(), ExitStack() as stack, suppress(KeyboardInterrupt):
        say(f"Using your Prefect server, {redact(theirs)}" if theirs else "Starting Prefect's server")
        lease = None if theirs else stack.enter_context(leased("up", arguments.port))
        deployments = import_module("..deployments", __package__)  # While the server starts.
        pools = _choose(arguments.workers, deployments.pools())
        address = lease and lease.api_url().removesuffix("/api")
        stack.enter_context(import_module("..server.connect", __package__).connected())
        workers = import_module("..workers", __package__)
        # A machine that only trains for another must not point that one's deployments at its own store.
        deploying = lease or not pools or workers.PIPELINE_POOL in pools
        if deploying:
            deployments.deploy(store)

        def started() -> None:
            if address:
                say(f"\nUI        {address}\nPassword  in {password_file()}")
            if deploying:
                say(f"Store     {store}")
            say(f"Workers   {', '.join(pools) or 'none'}\n\nReady. Ctrl-C stops it all.")

        def check() -> None:
            if lease and not place.is_running():
                raise DigitflowError(f"Prefect's server has stopped. Its log is {place.file('log')}")

        workers.work(pools, started, check)
    return 0


def _choose(wanted: str | None, pools: list[str]) -> list[str]:
    chosen = pools if wanted is None else [] if wanted == "none" else wanted.split(",")
    for pool in chosen:
        if pool not in pools:
            raise UsageError(f"There is no pool {pool}. {nearest(pool, pools)}")
    return chosen
