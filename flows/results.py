"""What a run made, for use from Python."""

from dataclasses import dataclass

from ..tasks.store.folder import Store
from .runs import Run


@dataclass(frozen=True)
class Results:
    store: Store
    run: Run
