"""A stage's cache key, and in plain words how two keys differ."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .digests import digest_value

MOST_CAUSES = 3


@dataclass(frozen=True)
class Key:
    stage: str
    inputs: Mapping[str, str]
    """For each earlier stage, a digest of the files that this one reads from it."""

    settings: Mapping[str, Any]
    code: Mapping[str, str]
    libraries: Mapping[str, str]
    context: Mapping[str, str]
    """Digests of what else it depends on: the source for `download`, what is printed for `report`."""

    @property
    def parts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def address(self) -> str:
        return f"{self.stage}/{digest_value(self.parts)[:24]}"


def explain(old: Key, new: Key) -> str:
    causes = [
        *(
            f"{name}: {as_typed(old.settings.get(name))} → {as_typed(new.settings.get(name))}"
            for name in _differing(old.settings, new.settings)
        ),
        *software_changes(old, new),
        *(f"{name} changed" for name in _differing(old.inputs, new.inputs)),
        *(f"{name} changed" for name in _differing(old.context, new.context)),
    ]
    more = [f"and {len(causes) - MOST_CAUSES} more"] if len(causes) > MOST_CAUSES else []
    return "; ".join(causes[:MOST_CAUSES] + more)


def software_changes(old: Key, new: Key) -> list[str]:
    return [
        *(f"code: tasks/{file} changed" for file in _differing(old.code, new.code)),
        *(
            f"{name}: {old.libraries.get(name, 'unused')} → {new.libraries.get(name, 'unused')}"
            for name in _differing(old.libraries, new.libraries)
        ),
    ]


def _differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    return [name for name in {**new, **old} if old.get(name) != new.get(name)]


def as_typed(value: Any) -> str:
    """A setting's value as a user would give it to --set."""
    if isinstance(value, list):
        return ",".join(map(as_typed, value))
    if value is None:
        return "unset"
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
