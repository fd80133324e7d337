"""Conditions that a complete run must meet before it becomes `latest`."""

from importlib import import_module

from ..tasks.errors import nearest
from ..tasks.store.folder import Store
from . import runs
from .runs import Run
from .settings import Gate


def objection(store: Store, run: Run, gate: Gate) -> str | None:
    """Why the run may not pass, if it may not."""
    if gate.min_accuracy is None and not gate.no_drop:
        return None
    if gate.model not in run.models:
        return f"gate.model: there is no model {gate.model}. {nearest(gate.model, run.models)}"
    accuracy = run.models[gate.model]["accuracy"]
    if gate.min_accuracy is not None and accuracy < gate.min_accuracy:
        return f"{gate.model} scored {accuracy:.2%}, below the gate.min_accuracy of {gate.min_accuracy:.2%}."
    standing = runs.latest(store, run.name) if gate.no_drop else None
    if standing and standing.results != run.results:
        return import_module(".drop", __package__).significant_drop(store, standing, run, gate.model)
    return None
