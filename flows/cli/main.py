"""Chooses the subcommand. Only that one's module is imported, so that light commands start quickly."""

import argparse
import io
import os
import sys
from importlib import import_module

from ...tasks.collector import collecting_seldom
from ...tasks.errors import DigitflowError, UsageError, describe
from ..server.telemetry import switch_off_telemetry
from .output import say

COMMANDS = {
    "run": "run the pipeline, computing only what is not cached",
    "plan": "say which stages a run would compute, and why",
    "resume": "run a failed or interrupted run again",
    "predict": "label pictures with a trained model",
    "export": "write a network as ONNX",
    "runs": "list past runs",
    "compare": "compare runs: their settings, scores, and whether the difference is chance",
    "sweep": "try several values of settings, and rank them on a validation split",
    "up": "start Prefect's server and UI, the deployments and their workers",
    "schedule": "run a source on a schedule",
    "gc": "free the cache entries that no kept run needs",
}
INTERRUPTED = 130


@collecting_seldom()
def main() -> int:
    switch_off_telemetry()
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")  # The UI has Prefect's logs.
    os.environ.setdefault("PREFECT_LOGGING_INTERNAL_LEVEL", "CRITICAL")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="digitflow", description="Check a set of small labelled images, and train the baselines on it."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(
                name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
            )
            if sys.argv[1:2] == [name]:
                import_module(f".{name}", __package__).add_arguments(command)
        arguments = parser.parse_args()
        return import_module(f".{arguments.command}", __package__).main(arguments)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (DigitflowError, OSError) as error:
        say(describe(error), sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return INTERRUPTED
