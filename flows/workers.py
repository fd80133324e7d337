"""Prefect's process workers, several to one process."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from prefect import get_client
from prefect.settings import temporary_settings
from prefect.workers.process import ProcessWorker

# Trainings would fight over one GPU, so a worker of any other pool takes one run at a time.
PIPELINE_POOL = "cpu"
# Prefect's defaults would add a quarter of a minute to every training, and hide a dead worker for longer.
POLL_SECONDS = 1
HEARTBEAT_SECONDS = 10


def work(pools: Sequence[str], started: Callable[[], None], check: Callable[[], None]) -> None:
    """Take runs from these pools until Ctrl-C, or until `check` raises."""
    with get_client(sync_client=True) as client:
        client.read_work_pools()  # A worker would meet a wrong address or password with endless retries.

    async def serve() -> None:
        workers = [
            ProcessWorker(
                pool,
                limit=None if pool == PIPELINE_POOL else 1,
                prefetch_seconds=0,
                heartbeat_interval_seconds=HEARTBEAT_SECONDS,
            )
            for pool in pools
        ]
        async with asyncio.TaskGroup() as group:
            for worker in workers:
                group.create_task(worker.start(printer=lambda message: None))
            while not all(worker.is_setup for worker in workers):
                await asyncio.sleep(0.05)
            started()
            while True:
                await asyncio.sleep(1)
                check()

    polling: dict[Any, Any] = {"PREFECT_WORKER_QUERY_SECONDS": POLL_SECONDS}
    with temporary_settings(set_defaults=polling):
        try:
            asyncio.run(serve())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
