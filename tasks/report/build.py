"""Writes report.html, suspect-labels.csv and, for Kaggle's layout, submission.csv."""

import json
from typing import Any

from ..job import Job
from .branches import Result, load_branches
from .data import Data
from .mistakes import study
from .page import render_page
from .samples import class_samples, number_grid
from .submission import write_submission
from .suspects import find_suspects, write_suspects
from .verdict import judge


def run(job: Job) -> None:
    branches = load_branches(job)
    ladder = [result for branch in branches for result in branch.results]
    content: dict[str, Any] = {"run": job.context, "branches": branches, "ladder": ladder}
    if folder := job.inputs.get("validate"):
        content["validation"] = json.loads((folder / "validation.json").read_bytes())
    if folder := job.inputs.get("stack"):
        data = Data(folder)
        content |= {
            "data": data,
            "samples": class_samples(data),
            "grid": number_grid(data),
            "submission": write_submission(job.out / "submission.csv", data, ladder),
        }
        if ladder:
            content |= _judgements(job, data, ladder)
    # A failure may quote a file name that is not valid Unicode.
    (job.out / "report.html").write_bytes(render_page(**content).encode(errors="backslashreplace"))


def _judgements(job: Job, data: Data, ladder: list[Result]) -> dict[str, Any]:
    errors = []
    for done, result in enumerate(ladder):
        job.progress(done, len(ladder), result.title)
        errors.append(study(data, result))
    suspects = find_suspects(data, ladder, job.progress)
    write_suspects(job.out / "suspect-labels.csv", suspects)
    return {"verdict": judge(ladder), "errors": errors, "suspects": suspects}
