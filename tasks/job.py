"""All that a computation is given. It knows nothing else of the store or of Prefect."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol


class Folder(Protocol):
    """A folder of input files. A `Path` is one; the pipeline's refuses files that are not in the key."""

    def __truediv__(self, name: str, /) -> Path: ...


# Takes the work done, the work in all, and a short note. It raises once the run is stopping.
Progress = Callable[[float, float, str], None]


def no_progress(done: float, total: float, note: str) -> None:
    """Stands in where nobody is watching."""


@dataclass(frozen=True)
class Job:
    out: Path
    """An empty folder for the results. The same inputs must give the same bytes: no times, no paths."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    """The settings that the stage declared, by dotted name, with the preset filled in."""

    inputs: Mapping[str, Folder] = field(default_factory=dict)
    """The results of earlier stages, by the names that the DAG gives them."""

    source: Mapping[str, Path] = field(default_factory=dict)
    """The source's files by their names inside it, for the stages that follow `download` directly."""

    context: Mapping[str, Any] = field(default_factory=dict)
    """What `download` must fetch, and what `report` prints about the run."""

    checkpoints: Path | None = None
    """A folder, perhaps not yet made, that outlives a failure and is removed once the stage succeeds."""

    facts: dict[str, Any] = field(default_factory=dict)
    """For the computation to fill with what varies between equal results: `fit_seconds`, `device`."""

    progress: Progress = no_progress
    """Cheap to call. Call it at least once a second, since it is also how a computation is stopped."""

    log: Callable[[str], None] = lambda message: None

    def section(self, name: str) -> dict[str, Any]:
        """The settings under `name`, without that prefix."""
        prefix = f"{name}."
        return {
            key.removeprefix(prefix): value for key, value in self.settings.items() if key.startswith(prefix)
        }
