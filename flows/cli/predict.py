"""digitflow predict"""

import gc
import re
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from ...tasks.errors import UsageError
from ...tasks.spreadsheet import write_table
from ...tasks.store.files import aside
from ...tasks.wording import counted
from ..results import Results
from . import options
from .output import printable, say

if TYPE_CHECKING:
    from ...tasks.predict.classifier import Classifier

COLUMNS = ("source", "label", "confidence", "adapted")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="FILE_OR_DIR", help="pictures, or anything that `run` reads"
    )
    parser.add_argument("--run", metavar="RUN_OR_NAME", help="default: the latest of the store's only name")
    parser.add_argument("--model", default="cnn", help="means_l1, means_l2, pca, mlp or cnn; default: cnn")
    parser.add_argument("--output", metavar="FILE.csv", type=Path, help="write the predictions to a table")
    parser.add_argument("--save-seen", metavar="DIR", type=Path, help="save what the model saw, as PNGs")
    parser.add_argument(
        "--as-is", action="store_true", help="only resize; do not bring handwriting to the data's conventions"
    )
    options.add_store(parser)


def main(arguments: Namespace) -> int:
    if arguments.output:
        _check_output(arguments.output, arguments.paths)
    results = Results.open(arguments.run, arguments.store)
    classifier = _load(results, arguments.model)
    say(f"Using the {arguments.model} of run {results.run.title}.", sys.stderr)

    width = max(map(len, classifier.classes))
    rows: list[dict[str, Any]] = []
    refusals: list[str] = []
    for result in classifier.stream(arguments.paths, refusals.append, arguments.as_is):
        rows.append({column: getattr(result, column) for column in COLUMNS})
        if arguments.save_seen:
            result.save(arguments.save_seen / _file_name(len(rows), result.source))
        if not (arguments.json or arguments.output):
            print(printable(f"{result.label:<{width}}  {result.confidence:6.1%}  {result.source}"))

    if arguments.output:
        with aside(arguments.output) as partial:
            write_table(partial, [COLUMNS, *(row.values() for row in rows)])
    if arguments.json:
        options.print_json(rows)
    sys.stdout.flush()
    say("\n".join([*refusals, _summary(rows, len(refusals), arguments)]), sys.stderr)
    return 1 if refusals else 0


def _load(results: Results, model: str) -> "Classifier":
    """The garbage collector would spend a quarter of torch's import, and as long at exit, finding nothing."""
    gc.disable()
    try:
        return results.model(model)
    finally:
        gc.freeze()
        gc.enable()


def _check_output(output: Path, paths: list[Path]) -> None:
    if output.is_dir():
        raise UsageError(f"{output} is a folder. Give --output the name of a file.")
    if not output.is_file():
        return
    with output.open("rb") as file:
        is_earlier_output = ",".join(COLUMNS).encode() in file.readline(100)
    places = [output] if is_earlier_output else [output, *output.resolve().parents]
    if any(path.exists() and place.samefile(path) for path in paths for place in places):
        raise UsageError(f"--output would overwrite {output}, which is to be read. Give it another name.")


def _file_name(number: int, source: str) -> str:
    """Numbered, since names repeat from one folder to the next."""
    stem = re.sub(r"[^\w-]+", "-", PurePath(source).name).strip("-")[-40:]
    return f"{number:05}-{stem}.png"


def _summary(rows: list[dict[str, Any]], refused: int, arguments: Namespace) -> str:
    adapted = sum(row["adapted"] for row in rows)
    parts = [
        f"Predicted {counted(len(rows), 'image')}",
        adapted and f"{adapted:,} brought to the data's conventions",
        refused and f"{refused:,} refused",
        arguments.output and f"written to {arguments.output}",
    ]
    return "; ".join(filter(None, parts)) + "."
