"""Decides whether the data is sound and which images go on, and writes down why."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DigitflowError, RejectedError, nearest
from ..job import Job
from ..ordering import natural
from ..ranges import Range, span
from ..spreadsheet import write_table
from ..wording import counted, dimensions, listed
from .checks import Check, Reading, image_checks, own_check, set_checks, source_checks
from .engine import Outcome, check, describe_suite, load_suite
from .findings import find
from .scale import clashing_parts, divided_again, find_range

Results = list[tuple[Check, Outcome]]

_SHOWN = 5


def run(job: Job) -> None:
    reading = json.loads((job.inputs["read"] / "reading.json").read_bytes())
    every = pd.read_parquet(job.inputs["read"] / "facts.parquet")
    facts = _of_classes(every, job.settings["classes"])
    bounds, basis = find_range(facts, reading["parts"], job.settings["data.pixel_range"])
    odd = clashing_parts(facts)
    facts = _with_checked_columns(facts, reading, bounds, list(odd)[1:])
    suite = job.settings["validate.suite"]
    own = [own_check(each) for each in load_suite(Path(suite))] if suite else []

    checks = source_checks(facts, reading, odd) + image_checks(facts, reading, bounds) + own
    results = _apply(job, facts, checks)
    bad = _bad_images(facts, results)
    kept = facts.drop(index=bad.index)
    results += _apply(job, kept, set_checks(kept, bounds))
    error = _failure(facts, results, bad, job.settings["validate.tolerance"])
    findings = [] if error else find(kept, bounds)

    warnings = [finding.sentence for finding in findings]
    if len(bad):
        _write_list(job.out / ("bad-images.csv" if error else "set-aside.csv"), bad, "problem")
        warnings = warnings if error else [_set_aside(facts, bad), *warnings]
    for finding in findings:
        if finding.file and finding.images is not None:
            _write_list(job.out / finding.file, finding.images, "hash")
    _write_results(job.out, results, error, warnings, 0 if error else len(bad))
    if error:
        raise RejectedError(error)
    np.save(job.out / "accepted.npy", every.index.isin(kept.index))
    accepted = {"pixel_range": bounds, "understood": [f"Pixels run over {span(bounds)}, {basis}."]}
    _write_json(job.out / "accepted.json", accepted)


def _of_classes(facts: pd.DataFrame, classes: Sequence[str] | None) -> pd.DataFrame:
    if not classes:
        return facts
    present = sorted(facts["label"].dropna().unique(), key=natural)
    for name in classes:
        if name not in present:
            raise DigitflowError(
                f"--classes names {name}, but no image has that label. {nearest(name, present)}"
            )
    return facts.loc[facts["label"].isin(classes) | facts["label"].isna()]


def _with_checked_columns(
    facts: pd.DataFrame, reading: Reading, bounds: Range, odd: Sequence[int]
) -> pd.DataFrame:
    mismatched = [number for number, part in enumerate(reading["parts"]) if part["mismatch"]]
    firsts = facts.drop_duplicates("part")[["part", "height", "width"]].to_numpy()
    sizes = {part: dimensions(size) for part, *size in firsts}
    sound = facts["fault"].isna()
    return facts.assign(
        size=facts["part"].map(sizes.get),
        label_missing=sound & facts["label"].isna() & (facts["split"] != "unlabelled"),
        divided_again=sound & divided_again(facts, bounds),
        counts_agree=~facts["part"].isin(mismatched),
        scale_agrees=~facts["part"].isin(odd),
        min=facts["min"].where(sound),
        max=facts["max"].where(sound),
    )


def _apply(job: Job, facts: pd.DataFrame, checks: Sequence[Check]) -> Results:
    job.progress(0, 0, "checking")
    return list(zip(checks, check(facts, [each.expectation for each in checks]), strict=True))


def _bad_images(facts: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Each with the first check that it failed."""
    first = {row: each for each, outcome in reversed(results) for row in outcome.rows}
    bad = facts.loc[sorted(first)]
    checks = [first[row] for row in bad.index]
    details = [each.detail(image) for each, image in zip(checks, bad.itertuples(), strict=True)]
    return bad.assign(
        headline=[each.problem for each in checks],
        remedy=[each.remedy for each in checks],
        told=details,
        problem=[detail.lstrip(",: ") or each.problem for each, detail in zip(checks, details, strict=True)],
    )


def _failure(facts: pd.DataFrame, results: Results, bad: pd.DataFrame, tolerance: float) -> str | None:
    """The message that stops the run, if it must stop."""
    whole = [(each, outcome) for each, outcome in results if not outcome.passed and not outcome.rows]
    too_many = len(bad) > tolerance * len(facts) * (1 + 1e-9)
    of_source = not np.all(facts["counts_agree"] & facts["scale_agrees"])
    if whole and (of_source or not too_many):
        each, outcome = whole[0]
        if each.remedy:
            return f"{each.problem}\n{each.remedy}"
        found = outcome.record["result"].get("observed_value", f"nothing; the columns are {', '.join(facts)}")
        return f"the images {each.problem}\n  it found {found}"
    if not too_many:
        return None
    lines = []
    for problem, some in bad.groupby("headline", sort=False):
        lines.append(f"{len(some):,} of {counted(len(facts), 'image')} {problem}")
        lines += [f"  {origin}{told}" for origin, told in some[["origin", "told"]].head(_SHOWN).to_numpy()]
        if len(some) > _SHOWN:
            lines.append(f"  and {len(some) - _SHOWN:,} more")
    remedies = "".join(bad["remedy"].unique())
    enough = 10 ** math.ceil(math.log10(len(bad) / len(facts)))
    enough = max(0.001, enough) if enough < 1 else math.ceil(100 * len(bad) / len(facts)) / 100
    aside = f", or set them aside with --set validate.tolerance={enough:g}" if enough <= 0.5 else ""
    return "\n".join([*lines, f"Correct them{remedies}{aside}"])


def _set_aside(facts: pd.DataFrame, bad: pd.DataFrame) -> str:
    sentence = f"{counted(len(bad), 'bad image was', 'bad images were')} set aside: {listed(bad['origin'])}."
    lost = set(bad["label"].dropna()) - set(facts["label"].drop(index=bad.index).unique())
    return sentence + (f" No image is left of class {listed(sorted(lost, key=natural), 10)}." if lost else "")


def _write_results(
    out: Path, results: Results, error: str | None, warnings: list[str], set_aside: int
) -> None:
    _write_json(out / "suite.json", describe_suite([each.expectation for each, _ in results]))
    records = [outcome.record for _, outcome in results]
    success = all(outcome.passed for _, outcome in results)
    _write_json(out / "result.json", {"suite_name": "digitflow", "success": success, "results": records})
    checks = [{"name": each.name, "passed": outcome.passed} for each, outcome in results]
    summary = {
        "passed": not error,
        "error": error,
        "checks": checks,
        "warnings": warnings,
        "set_aside": set_aside,
    }
    _write_json(out / "validation.json", summary)


def _write_list(path: Path, images: pd.DataFrame, extra: str) -> None:
    columns = ["origin", "split", "label", extra]
    write_table(path, [columns, *images[columns].fillna("").to_numpy()])


def _write_json(path: Path, content: Any) -> None:
    path.write_bytes(json.dumps(content, indent=2).encode())
