"""Timing whole processes, in a folder and a Prefect home of their own."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

DIGITFLOW = Path(sys.executable).with_name("digitflow")
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Sandbox:
    folder: Path

    def start(self, command: Command, **variables: str) -> subprocess.Popen[str]:
        theirs = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("PREFECT_", "DIGITFLOW_"))
        }
        ours = {"PREFECT_HOME": str(self.folder / "prefect"), "DO_NOT_TRACK": "1", "DVC_NO_ANALYTICS": "1"}
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=theirs | ours | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def time(self, command: Command, **variables: str) -> float:
        started = time.perf_counter()
        process = self.start(command, **variables)
        output, _ = process.communicate()
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{output}")
        return time.perf_counter() - started

    def race(
        self, commands: Mapping[str, Command], rounds: int, **variables: str
    ) -> Iterator[dict[str, object]]:
        """The commands take turns, after one round that is not counted."""
        laps = [[self.time(command, **variables) for command in commands.values()] for _ in range(rounds + 1)]
        for name, times in zip(commands, zip(*laps[1:], strict=True), strict=True):
            yield row(name, times)


@contextmanager
def sandbox() -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="digitflow-bench-") as folder:
        yield Sandbox(Path(folder))


def row(what: str, times: Sequence[float]) -> dict[str, object]:
    figures = {"median_s": statistics.median(times), "least_s": min(times), "most_s": max(times)}
    return {"what": what, "runs": len(times)} | {name: round(value, 3) for name, value in figures.items()}
