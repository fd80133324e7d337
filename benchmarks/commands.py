"""The commands as whole processes, beside DVC, an empty Prefect flow and a bare import of torch."""

import shutil
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from digitflow.flows.dag import STAGES

from . import mnist
from .processes import DIGITFLOW, Sandbox, row, sandbox

DVC = Path(sys.prefix, "dvc", DIGITFLOW.parent.name, "dvc")
EMPTY_FLOW = f"""
from prefect import flow, task

@flow
def empty():
    futures = {{}}
    for name, inputs in { {name: list(stage.inputs.values()) for name, stage in STAGES.items()}!r}.items():
        futures[name] = task(lambda: None, name=name).submit(wait_for=[futures[each] for each in inputs])
    return list(futures.values())

empty()
"""


def run() -> Iterator[dict[str, object]]:
    with sandbox() as box:
        yield from _from_nothing(box)
        yield from _without_a_server(box)
        yield from _predicting(box)
        yield from _with_a_server(box)
        yield row("Ctrl-C in mid-training", [_interrupt(box) for _ in range(3)])


def _from_nothing(box: Sandbox) -> Iterator[dict[str, object]]:
    def default_run(*emptied: str) -> float:
        for name in emptied:
            shutil.rmtree(box.folder / name, ignore_errors=True)
        return box.time([DIGITFLOW, "run"])

    yield row(
        "run, empty store and no Prefect database", [default_run("artifacts", "prefect") for _ in range(3)]
    )
    yield row("run, empty store", [default_run("artifacts") for _ in range(3)])


def _without_a_server(box: Sandbox) -> Iterator[dict[str, object]]:
    """DVC gets the same graph, with one tiny file a stage to check."""
    project = box.folder / "dvc"
    project.mkdir()
    stages = {
        name: {"cmd": f"echo {name} > {name}", "deps": list(stage.inputs.values()), "outs": [name]}
        for name, stage in STAGES.items()
    }
    stages["download"]["deps"] = ["source"]  # DVC always reruns a stage that depends on nothing.
    (project / "source").write_text("images")
    (project / "dvc.yaml").write_text(yaml.safe_dump({"stages": stages}))
    dvc = [DVC, "--cd", project]
    box.time([*dvc, "init", "--no-scm"])
    box.time([*dvc, "config", "core.check_update", "false"])
    commands = {
        "--help": [DIGITFLOW, "--help"],
        "run --help": [DIGITFLOW, "run", "--help"],
        "plan": [DIGITFLOW, "plan"],
        "run, cached, no server": [DIGITFLOW, "run"],
        "dvc repro, up to date": [*dvc, "repro"],
        "runs": [DIGITFLOW, "runs"],
        "gc --dry-run": [DIGITFLOW, "gc", "--dry-run"],
    }
    yield from box.race(commands, 15)


def _predicting(box: Sandbox) -> Iterator[dict[str, object]]:
    rows = mnist.load()[0][:28_000].reshape(28_000, -1)
    header = ",".join(f"pixel{index}" for index in range(rows.shape[1]))
    np.savetxt(box.folder / "rows.csv", rows, "%d", ",", header=header, comments="")
    Image.fromarray(255 - rows[0].reshape(28, 28)).resize((1000, 1000)).save(box.folder / "photo.jpg")
    commands = {
        "import torch": [sys.executable, "-c", "import torch"],
        "predict, one 1000×1000 photo": [DIGITFLOW, "predict", "photo.jpg"],
        "predict, 28,000 rows": [DIGITFLOW, "predict", "rows.csv", "--output", "labels.csv"],
    }
    yield from box.race(commands, 7)


def _with_a_server(box: Sandbox) -> Iterator[dict[str, object]]:
    with box.start([DIGITFLOW, "up", "--port", "0", "--workers", "none"]) as up:
        try:
            address = next(line.split()[1] for line in up.stdout or () if line.startswith("UI"))
            password = (box.folder / "prefect" / "digitflow" / "password").read_text()
            commands = {
                "run, cached, with a server": [DIGITFLOW, "run"],
                "Prefect flow of as many empty tasks": [sys.executable, "-c", EMPTY_FLOW],
            }
            yield from box.race(
                commands, 9, PREFECT_API_URL=f"{address}/api", PREFECT_API_AUTH_STRING=password
            )
        finally:
            up.send_signal(signal.SIGINT)


def _interrupt(box: Sandbox) -> float:
    with box.start([DIGITFLOW, "run", "--set", "cnn.epochs=1000"]) as process:
        next(line for line in process.stdout or () if line.split()[:2] == ["train_cnn", "running"])
        time.sleep(3)
        started = time.perf_counter()
        process.send_signal(signal.SIGINT)
        process.communicate()
    return time.perf_counter() - started
