"""A run's progress on a terminal: finished stages as lines, and below them a bar for each one at work."""

from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.text import Text

from ..runs import Outcome
from .lines import Lines
from .output import printable

STARTING = "digitflow"
STYLES = {"computed": "green", "cached": "cyan", "failed": "bold red"}


class Live(Lines):
    def __init__(self) -> None:
        super().__init__()
        self._bars: dict[str, TaskID] = {}
        self._display = Progress(
            TextColumn("{task.description:<15}", markup=False),
            SpinnerColumn(),
            BarColumn(bar_width=24),
            TimeElapsedColumn(),
            TextColumn("{task.fields[note]}", markup=False, style="dim"),
            console=Console(stderr=True),
            transient=True,
            refresh_per_second=4,  # Drawing holds the interpreter lock, which training needs.
            redirect_stdout=False,
        )

    def __enter__(self) -> Self:
        self._display.start()
        self.progressed(STARTING, 0, 0, "starting Prefect")
        return self

    def __exit__(self, *exception: object) -> None:
        self._display.stop()

    def began(self, label: str, outcome: Outcome) -> None:
        self._remove(STARTING)
        self._remove(label)
        self.progressed(label, 0, 0, outcome.reason or "")

    def progressed(self, label: str, done: float, total: float, note: str) -> None:
        if label not in self._bars:
            self._bars[label] = self._display.add_task(label, total=None, note="")
        self._display.update(self._bars[label], completed=done, total=total or None, note=printable(note))

    def ended(self, label: str, outcome: Outcome) -> None:
        self._remove(STARTING)
        self._remove(label)
        if outcome.state == "computed":  # Its bar has gone, and the reason with it.
            self.show(label, outcome.state, f"{outcome.seconds:.1f} s  {outcome.reason}")
        else:
            super().ended(label, outcome)

    def show(self, label: str, state: str, detail: str) -> None:
        line = Text.assemble(
            f"{label:<15} ", (f"{state:<9} ", STYLES.get(state, "")), (printable(detail), "dim")
        )
        self._display.console.print(line, soft_wrap=True)

    def _remove(self, label: str) -> None:
        if (bar := self._bars.pop(label, None)) is not None:
            self._display.remove_task(bar)
