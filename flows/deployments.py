"""Registering prefect.yaml's pools and deployments with a server."""

import os
import subprocess
import sys
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import yaml
from prefect import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.objects import StateType
from prefect.events.actions import ChangeFlowRunState
from prefect.events.schemas.automations import AutomationCore, EventTrigger, Posture
from prefect.events.schemas.events import ResourceSpecification
from prefect.exceptions import ObjectAlreadyExists
from prefect.settings import get_current_settings
from prefect.workers.process import ProcessWorker

from ..tasks.errors import DigitflowError
from .pool import FLOW_NAME as TRAINING_FLOW
from .server.connect import HEARTBEAT_SECONDS
from .settings import Settings

DEFINITION = Path(__file__).parents[1] / "prefect.yaml"
WATCHDOG = "digitflow: mark silent runs as crashed"
MISSED_HEARTBEATS = 3


def pools() -> list[str]:
    deployments = yaml.safe_load(DEFINITION.read_bytes())["deployments"]
    return sorted({each["work_pool"]["name"] for each in deployments})


def deploy(store: str) -> None:
    """Make the pools, and run `prefect deploy --all` against the current server."""
    template = ProcessWorker.get_default_base_job_template()
    with get_client(sync_client=True) as client:
        for name in pools():
            with suppress(ObjectAlreadyExists):
                client.create_work_pool(WorkPoolCreate(name=name, type="process", base_job_template=template))
    settings = get_current_settings().to_environment_variables(exclude_unset=True)
    prefect = [sys.executable, "-P", "-m", "prefect", "--no-prompt"]
    result = subprocess.run(
        [*prefect, "deploy", "--all", "--prefect-file", DEFINITION],
        env=os.environ | settings | {"DIGITFLOW_STORE": store, "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    if result.returncode:
        raise DigitflowError(f"`prefect deploy` failed:\n{result.stdout}{result.stderr}".strip())


def prepare() -> dict[str, str | None]:
    """prefect.yaml's build step."""
    with get_client(sync_client=True) as client:
        if not client.read_automations_by_name(WATCHDOG):
            client.create_automation(_watchdog())
    return {"store": Settings().anchored().store}


def _watchdog() -> AutomationCore:
    """Without it, a run whose machine dies stays Running: it cannot be retried, and blocks its schedule."""
    silence = timedelta(seconds=MISSED_HEARTBEATS * HEARTBEAT_SECONDS)
    flows = ["digitflow", "digitflow-sweep", TRAINING_FLOW]
    return AutomationCore(
        name=WATCHDOG,
        trigger=EventTrigger(
            match=ResourceSpecification({"prefect.resource.id": "prefect.flow-run.*"}),
            match_related=ResourceSpecification(
                {"prefect.resource.role": "flow", "prefect.resource.name": flows}
            ),
            after={"prefect.flow-run.heartbeat"},
            expect={"prefect.flow-run.*"},
            for_each={"prefect.resource.id"},
            posture=Posture.Proactive,
            threshold=1,
            within=silence,
        ),
        actions=[
            ChangeFlowRunState(
                name=None,
                force=False,
                state=StateType.CRASHED,
                message=f"No heartbeat for {silence.seconds} s: its process or its machine has died.",
            )
        ],
    )
