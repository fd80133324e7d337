"""What the report says about the run that made it."""

import shlex
from collections.abc import Mapping
from typing import Any

from ..tasks.download.catalogue import CATALOGUE
from ..tasks.store.digests import digest_value
from ..tasks.store.entry import Entry
from ..tasks.store.keys import as_typed
from .dag import MODELS
from .settings import Settings

OWN_FLAGS = ("classes", "preset", "seed", "name")


def describe_run(
    settings: Settings, entries: Mapping[str, Entry], failures: Mapping[str, str]
) -> dict[str, Any]:
    values = _decisive(settings, settings.resolved())
    earlier = {name: entry.manifest for name, entry in sorted(entries.items()) if name != "report"}
    versions = {name: release for each in earlier.values() for name, release in each.key.libraries.items()}
    listing, stack = CATALOGUE.get(settings.source), entries.get("stack")
    return {
        "name": settings.run_name,
        "source": values["source"],
        "credit": listing and listing.credit,
        "command": command_for(settings),
        "settings": values,
        "data_digest": stack and digest_value(stack.matching(("dataset.json", "*.npy"))),
        "versions": dict(sorted(versions.items())),
        "models": [{"name": model.name, "title": model.title, "fit": model.fit.name} for model in MODELS],
        "facts": {name: each.facts for name, each in earlier.items() if each.facts},
        "failures": dict(sorted(failures.items())),
    }


def command_for(settings: Settings) -> str:
    chosen = _decisive(settings, settings.chosen())
    words = ["digitflow", "run", chosen.pop("source", "mnist")]
    for name, value in chosen.items():
        text = as_typed(value)
        words += [f"--{name}", text] if name in OWN_FLAGS else ["--set", f"{name}={text}"]
    return shlex.join(words)


def _decisive(settings: Settings, values: Mapping[str, Any]) -> dict[str, Any]:
    """Without the settings that only say where or how fast the results are computed."""
    left_out = {"store", *settings.unkeyed_names()}
    return {name: value for name, value in values.items() if name not in left_out}
