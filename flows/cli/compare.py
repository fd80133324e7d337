"""digitflow compare"""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from ...tasks.errors import UsageError
from ..comparison import Contest, contest, differing_settings
from ..results import Results
from . import options
from .output import say, say_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("first", metavar="RUN", help="a run's id or a part of it, or a name for its latest")
    parser.add_argument("others", metavar="RUN", nargs="+", help="each is compared with the first")
    options.add_store(parser)


def main(arguments: Namespace) -> int:
    first, *others = compared = [
        Results.open(wanted, arguments.store) for wanted in (arguments.first, *arguments.others)
    ]
    runs = [each.run for each in compared]
    if empty := [run for run in runs if not (run.models and run.results)]:
        raise UsageError(f"Run {empty[0].id} has no scored models to compare.")
    settings = differing_settings(runs)
    contests = [
        {model: contest(first, other, model) for model in first.run.models if model in other.run.models}
        for other in others
    ]
    if arguments.json:
        options.print_json(
            {
                "runs": [{"run": run.id, "name": run.name, "models": run.models} for run in runs],
                "settings": settings,
                "comparisons": [
                    {"runs": [first.run.id, other.run.id], "model": model} | _as_json(result)
                    for other, results in zip(others, contests, strict=True)
                    for model, result in results.items()
                ],
            }
        )
        return 0

    marks = [f"Run {number}" for number in range(1, len(runs) + 1)]
    say_table([(mark, run.title, run.state) for mark, run in zip(marks, runs, strict=True)])
    say()
    rows = [(name, *map(_setting, values)) for name, values in settings.items()]
    say_table([("Setting", *marks), *rows] if rows else [("The settings are the same.",)])
    say()
    models = dict.fromkeys(model for run in runs for model in run.models)
    scores = [(model, *(_score(run.models.get(model)) for run in runs)) for model in models]
    say_table([("Accuracy (95% interval), fit time", *marks), *scores])
    for mark, results in zip(marks[1:], contests, strict=True):
        say()
        _say_contests(marks[0], mark, results)
    return 0


def _as_json(result: Contest) -> dict[str, Any]:
    fields = asdict(result)
    paired = fields.pop("paired")
    return fields | {
        "only_right": [paired["only_a"], paired["only_b"]],
        "p_value": paired["p_value"],
        "significant": result.paired.significant,
    }


def _setting(value: Any) -> str:
    if value is None:
        return "unset"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _score(model: dict[str, Any] | None) -> str:
    if model is None:
        return "not scored"
    low, high = model["interval"]
    return f"{model['accuracy']:.2%} ({low:.2%} to {high:.2%}), {model['fit_seconds']:.1f} s"


def _say_contests(a: str, b: str, results: dict[str, Contest]) -> None:
    if not results:
        say(f"{a} and {b} have no model in common.")
        return
    images = next(iter(results.values()))  # Every model of a run is scored on the same ones.
    if images.relabelled:
        say(f"Left out, since {a} and {b} label them differently: {images.relabelled:,} held-out images.")
    if not images.shared:
        say(f"{a} and {b} held out no image in common, so their difference cannot be tested.")
        return
    say(f"On the {images.shared:,} images that both {a} and {b} held out (McNemar's exact test):")
    rows: list[tuple[str, ...]] = [("Model", a, b, f"Only {a} right", f"Only {b} right", "p", "Difference")]
    for model, result in results.items():
        paired = result.paired
        better = a if paired.only_a > paired.only_b else b
        verdict = f"{better} is better" if paired.significant else "could be chance"
        accuracies = (f"{accuracy:.2%}" for accuracy in result.accuracies or ())
        counts = (f"{paired.only_a:,}", f"{paired.only_b:,}", f"{paired.p_value:.2g}")
        rows.append((model, *accuracies, *counts, verdict if paired.only_a or paired.only_b else "none"))
    say_table(rows)
