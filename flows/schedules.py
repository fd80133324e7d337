"""Putting a source on a schedule, as a copy of prefect.yaml's nightly deployment."""

from typing import Any

from prefect import get_client
from prefect.blocks.system import Secret
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.schedules import CronSchedule
from prefect.exceptions import ObjectNotFound
from pydantic import SecretStr, ValidationError

from ..tasks.errors import UsageError
from ..tasks.urls import SECRET_VARIABLE, redact, reveal
from .deployments import deploy
from .settings import Settings, flatten, nest
from .ui import slug

TEMPLATE = "digitflow/nightly"


def deployment_name(name: str) -> str:
    return f"scheduled-{name}"


def timetable(cron: str, timezone: str | None) -> CronSchedule:
    try:
        return CronSchedule(cron=cron, timezone=timezone)
    except ValidationError as error:
        raise UsageError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def add(settings: Settings, when: CronSchedule) -> None:
    """Make the schedule of this name's runs, or replace it."""
    with get_client(sync_client=True) as client:
        try:
            template = client.read_deployment_by_name(TEMPLATE)
        except ObjectNotFound:
            deploy(str(settings.store))
            template = client.read_deployment_by_name(TEMPLATE)
        given = flatten(settings.model_dump(mode="json", exclude_unset=True))
        variables: dict[str, Any] = template.job_variables or {}
        client.create_deployment(
            flow_id=template.flow_id,
            name=deployment_name(settings.run_name),
            description=template.description,
            entrypoint=template.entrypoint,
            pull_steps=[],
            work_pool_name=template.work_pool_name,
            job_variables=variables | {"env": variables.get("env", {}) | _secrets(settings)},
            parameter_openapi_schema=template.parameter_openapi_schema,
            parameters={"settings": nest(flatten(template.parameters.get("settings", {})) | given)},
            concurrency_limit=1,
            concurrency_options=template.concurrency_options,
            schedules=[DeploymentScheduleCreate(schedule=when)],
        )


def remove(name: str) -> None:
    with get_client(sync_client=True) as client:
        try:
            deployment = client.read_deployment_by_name(f"digitflow/{deployment_name(name)}")
        except ObjectNotFound:
            raise UsageError(f"{name} has no schedule.") from None
        client.delete_deployment(deployment.id)
    if SECRET_VARIABLE in (deployment.job_variables or {}).get("env", {}):
        Secret.delete(_block_name(name))


def _secrets(settings: Settings) -> dict[str, str]:
    """A signed URL waits in a Secret block, which the worker reads into the run's environment."""
    url, block = reveal(settings.source), _block_name(settings.run_name)
    if url == redact(url):
        return {}
    Secret(value=SecretStr(url)).save(block, overwrite=True)
    return {SECRET_VARIABLE: f"{{{{ prefect.blocks.secret.{block} }}}}"}


def _block_name(name: str) -> str:
    return f"digitflow-source-{slug(name)}"
