"""What a run shows in the Prefect UI beyond its tasks: progress bars, tables and figures."""

import base64
import json
import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast
from uuid import UUID

import httpx
from prefect.artifacts import create_markdown_artifact, create_progress_artifact, update_progress_artifact

from ..tasks.job import Progress
from ..tasks.store.digests import digest_value
from .dag import MODELS
from .session import Session
from .tables import model_rows

UPDATE_SECONDS = 3
LARGEST_PICTURE = 700_000  # Bytes. In base 64 this is just under the 1 MB that an artifact can safely hold.


def progress_bar(label: str) -> Progress:
    """A bar that appears once a stage has been at work for a while, and is updated sparingly."""
    due: float | None = None
    bar: UUID | None = None

    def report(done: float, total: float, note: str) -> None:
        nonlocal due, bar
        now = time.monotonic()
        due = due or now + UPDATE_SECONDS
        if total and (now >= due or (bar and done >= total)):
            due, percent, description = now + UPDATE_SECONDS, 100 * done / total, escape(f"{label}: {note}")
            with suppress(httpx.HTTPError):
                if bar:
                    update_progress_artifact(bar, percent, description)
                else:
                    bar = cast(UUID, create_progress_artifact(percent, description=description))

    return report


def show_run(session: Session) -> None:
    run, entries = session.run, session.pipeline.entries
    if (validate := run.stages.get("validate")) and validate.dir:
        _show_validation(run.name, Path(validate.dir) / "validation.json", validate.error)
    if run.models:
        show(run.name, "models", "Each model's accuracy", table(model_rows(run.models)))
    for model in MODELS:
        if rendered := entries.get(model.render.name):
            for figure in rendered.read_json("figures.json"):
                if figure["main"] and (session.settings.operate.ui_images or not figure["shows_data"]):
                    _show_figure(run.name, model.name, figure, rendered.folder / figure["file"])


def show(name: str, subject: str, title: str, markdown: str) -> None:
    with suppress(httpx.HTTPError):  # The run's results are safe in the store whether or not this arrives.
        create_markdown_artifact(markdown, key=slug(f"{name}-{subject}"), description=title)


def slug(name: str) -> str:
    """What Prefect allows as a key. Names that differ only in what that drops stay apart."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
    return plain if plain == name else f"{plain}-{digest_value(name)[:6]}".lstrip("-")


def table(rows: Sequence[Iterable[str]]) -> str:
    header, *body = (f"| {' | '.join(map(escape, row))} |" for row in rows)
    return "\n".join([header, "|---" * len(list(rows[0])) + "|", *body])


def escape(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[^\w\s%,]|_", lambda match: f"&#{ord(match[0])};", " ".join(text.split()))


def _show_validation(name: str, path: Path, error: str | None) -> None:
    result = json.loads(path.read_bytes())
    rows = [("Check", "Result")] + [
        (each["name"], "passed" if each["passed"] else "FAILED") for each in result["checks"]
    ]
    notes = [f"- {escape(line)}" for line in [*(error or "").splitlines(), *result["warnings"]]]
    title = f"Validation {'passed' if result['passed'] else 'failed'}"
    show(name, "validation", title, "\n\n".join([f"## {title}", table(rows), "\n".join(notes)]))


def _show_figure(name: str, model: str, figure: dict[str, Any], path: Path) -> None:
    if path.stat().st_size <= LARGEST_PICTURE:
        title, alt, caption = (escape(figure[part]) for part in ("title", "alt", "caption"))
        uri = f"data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}"
        subject = f"{model}-{path.stem.replace('_', '-')}"
        show(name, subject, title, f"## {title}\n\n![{alt}]({uri})\n\n{caption}")
