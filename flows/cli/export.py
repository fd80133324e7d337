"""digitflow export"""

from argparse import ArgumentParser, Namespace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from ...tasks.errors import DigitflowError, UsageError
from ...tasks.store.files import write_whole
from ..results import Results
from . import options
from .output import say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--run", metavar="RUN_OR_NAME", help="default: the latest of the store's only name")
    parser.add_argument("--model", default="cnn", help="mlp or cnn; default: cnn")
    parser.add_argument("--output", metavar="FILE.onnx", type=Path, help="default: NAME-MODEL.onnx")
    options.add_store(parser)


def main(arguments: Namespace) -> int:
    results, model = Results.open(arguments.run, arguments.store), arguments.model
    path = arguments.output or Path(f"{results.run.name}-{model}.onnx")
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give --output the name of a file.")
    if not all(map(find_spec, ("onnx", "onnxruntime"))):
        raise DigitflowError("Export needs onnx and onnxruntime. Install them: pip install onnx onnxruntime")
    network = results.network(model)
    content, gap = import_module("...tasks.export", __package__).to_onnx(network.trained, network.schema)
    write_whole(path, content)
    if arguments.json:
        options.print_json({"run": results.run.id, "model": model, "path": str(path), "difference": gap})
    else:
        say(f"Wrote the {model} of run {results.run.title} to {path}.")
        say(f"Under onnxruntime its probabilities are within {gap:.1g} of PyTorch's.")
    return 0
