"""Prefect reports usage by default. In digitflow's processes it does not, unless the user asks it to."""

import os


def switch_off_telemetry() -> None:
    """Call it before Prefect is imported."""
    os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
    if os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false").lower() not in ("1", "true"):
        os.environ.setdefault("DO_NOT_TRACK", "1")
