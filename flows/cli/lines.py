"""A run's progress as plain lines on standard error."""

import sys
import time
from typing import Self

from ..runs import Outcome
from ..session import Watcher
from .output import say

UPDATE_SECONDS = 15


class Lines(Watcher):
    def __init__(self) -> None:
        self._due: dict[str, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None: ...

    def began(self, label: str, outcome: Outcome) -> None:
        self.show(label, "running", outcome.reason or "")

    def progressed(self, label: str, done: float, total: float, note: str) -> None:
        now = time.monotonic()
        if now >= self._due.setdefault(label, now + UPDATE_SECONDS):
            self._due[label] = now + UPDATE_SECONDS
            self.show(label, f"{done / total:.0%}" if total else "", note)

    def logged(self, label: str, message: str) -> None:
        self.show(label, "", message)

    def ended(self, label: str, outcome: Outcome) -> None:
        details = {
            "computed": f"{outcome.seconds:.1f} s",
            "failed": (outcome.error or "").partition("\n")[0],
        }
        self.show(label, outcome.state, details.get(outcome.state, ""))

    def show(self, label: str, state: str, detail: str) -> None:
        say(f"{label:<15} {state:<9} {detail}".rstrip(), sys.stderr)
