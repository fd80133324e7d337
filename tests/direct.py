"""Runs in this process and without Prefect, for the many cases that concern only the store."""

from contextlib import suppress

from digitflow.flows.pipeline import Pipeline
from digitflow.flows.session import Session, as_json
from digitflow.flows.settings import Settings, nest
from digitflow.tasks.errors import DigitflowError
from digitflow.tasks.store.location import open_store


def settings(source, store, values=None):
    return Settings(**nest({"source": source, "store": store, "preset": "quick"} | (values or {}))).anchored()


def run(source, store, values=None, until=(), refresh=(), watcher=None):
    """What `digitflow run --json` would print."""
    session = Session(settings(source, store, values), until, refresh)
    session.watcher = watcher or session.watcher
    for stage in session.pipeline.stages:
        if stage.name == "report" or not session.pipeline.missing_inputs(stage):
            with suppress(DigitflowError):
                session.perform(session.pipeline, stage, stage.name)
    return as_json(session.store, session.finish())


def plan(source, store, values=None, until=()):
    """The reason for each stage that is stale."""
    verdicts = Pipeline(open_store(store), settings(source, store, values), until).plan()
    return {name: verdict.reason for name, verdict in verdicts.items() if verdict.state == "stale"}
