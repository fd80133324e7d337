"""Each preset's accuracy and training time, against the peers.

Every trial has a new process, so each pays for its own warm-up. Imports are left out on both sides. Our time
is the stage's `fit_seconds`, which also covers finding the easy images and calibrating.
"""

import gzip
import json
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, stdev
from typing import Any, NamedTuple

import numpy as np
import torch

from digitflow.flows.settings import Settings
from digitflow.tasks.dataset import Schema, load_split, save_schema
from digitflow.tasks.job import Job
from digitflow.tasks.training.fit import hold_out
from digitflow.tasks.training.hardware import choose, reuse_memory

from . import mnist, peers

# Where Debian's dataset-fashion-mnist puts it.
FASHION = Path("/usr/share/datasets/fashion-mnist")

PEER_SEEDS = 5
VALIDATION_IMAGES = 10_000

Row = dict[str, Any]


class Case(NamedTuple):
    model: str
    preset: str
    seeds: int
    precision: str = "auto"
    data: str = "mnist"
    epochs: float | None = None


def _both(preset: str, seeds: int, precision: str = "auto") -> list[Case]:
    return [Case(model, preset, seeds, precision) for model in ("cnn", "mlp")]


PARTS = {
    "quick": [*_both("quick", 10), *_both("quick", 5, "float32")],
    "standard": [*_both("standard", 5), *_both("standard", 5, "float32")],
    "best": _both("best", 3),
    "classic": [*_both("classic", 1), Case("cnn", "classic", 1, "float32", epochs=1)],
    "fashion": [Case("cnn", "standard", 5, data="fashion")],
    "fashion-best": [Case("cnn", "best", 1, data="fashion")],
    "best-float32": _both("best", 1, "float32"),
}


def run(parts: Sequence[str] = tuple(PARTS), device: str = "auto", validation: bool = False) -> Iterator[Row]:
    cases = [case for part in parts for case in PARTS[part]]
    with tempfile.TemporaryDirectory() as scratch:
        for data in dict.fromkeys(case.data for case in cases):
            if data == "fashion" and not FASHION.is_dir():
                yield {"data": data, "skipped": f"{FASHION} is missing: install dataset-fashion-mnist"}
                continue
            stack = _write_stack(Path(scratch, data), data, validation)
            about = {"data": data, "scored": "validation" if validation else "test"}
            for row in _compare([case for case in cases if case.data == data], stack, device):
                yield about | row


def _compare(cases: list[Case], stack: Path, device: str) -> Iterator[Row]:
    fastest = _trials(partial(_peer, peers.train_mnist_fast, stack, device), PEER_SEEDS)
    yield {"model": "train_mnist_fast"} | fastest
    reusing = _trials(partial(_peer, _fast_with_memory_reused, stack, device), PEER_SEEDS)
    yield {"model": "train_mnist_fast, given digitflow's reuse of memory"} | reusing
    plain = {}
    if any(case.preset == "classic" for case in cases):
        plain = _trials(partial(_peer, peers.classic_epoch, stack, device), 1)
        yield {"model": "one classic epoch in plain PyTorch"} | plain
    for case in cases:
        row = _trials(partial(_ours, case, stack, device), case.seeds)
        row["time_over_peers"] = row["seconds"] / fastest["seconds"]
        if (case.model, case.preset) == ("cnn", "classic"):
            # Our epochs leave out the images that calibrate, so the two are compared image for image.
            labels = load_split(stack, "train").labels
            epochs = row["epochs"] * (1 - len(hold_out(labels, 0)) / len(labels))
            row["epoch_times_faster"] = plain["seconds"] * epochs / row["seconds"]
        yield {"model": case.model, "preset": case.preset} | row


def _fast_with_memory_reused(images: torch.Tensor, labels: torch.Tensor) -> torch.nn.Module:
    """One of our gains is no part of a recipe, so this shows how much of the lead it makes."""
    reuse_memory()
    return peers.train_mnist_fast(images, labels)


def _trials(trial: Callable[[int], Row], seeds: int) -> Row:
    """The means of the trials, and their standard deviations as the spread."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes:
        results = [processes.submit(trial, seed).result() for seed in range(seeds)]
    row = results[0] | {"seeds": seeds}
    for name in row.keys() & {"accuracy", "training_accuracy", "seconds"}:
        values = [result[name] for result in results]
        row[name] = mean(values)
        if seeds > 1:
            row[f"{name}_spread"] = stdev(values)
    return row


def _ours(case: Case, stack: Path, device: str, seed: int) -> Row:
    section = {"device": device, "precision": case.precision, "epochs": case.epochs}
    settings = Settings(preset=case.preset, seed=seed, **{case.model: section}).resolved()
    fit, predict = (
        import_module(f"digitflow.tasks.train_{case.model}.{name}") for name in ("fit", "predict")
    )
    _start(device)
    with tempfile.TemporaryDirectory() as out:
        job = Job(Path(out), settings, {"stack": stack})
        fit.run(job)
        scorer = predict.load(job.out)[case.model]
    row = {"epochs": settings[f"{case.model}.epochs"], "seconds": job.facts.pop("fit_seconds")} | job.facts
    if case.preset == "classic":
        row["training_accuracy"] = _accuracy(scorer, stack, "train")
    return row | {"accuracy": _accuracy(scorer, stack, "test")}


def _peer(recipe: Callable[..., torch.nn.Module], stack: Path, device: str, seed: int) -> Row:
    hardware, split = choose("cnn", device, "float32"), load_split(stack, "train")

    def inputs(images: np.ndarray) -> torch.Tensor:
        return peers.normalise(torch.tensor(images[..., 0], device=hardware.device))

    _start(device)
    torch.set_num_threads(hardware.threads)
    torch.manual_seed(seed)
    images, labels = inputs(split.images), torch.tensor(split.labels, device=hardware.device)
    # An optimiser's first use imports the compiler.
    import_module("torch._dynamo")
    start = time.perf_counter()
    network = recipe(images, labels)
    next(network.parameters()).cpu()  # Waits for a GPU to finish.
    seconds = time.perf_counter() - start

    @torch.inference_mode()
    def scorer(images: np.ndarray) -> np.ndarray:
        return torch.cat([network(block) for block in inputs(images).split(100)]).cpu().numpy()

    facts = {"device": hardware.name, "precision": hardware.precision, "threads": hardware.threads}
    return {"seconds": seconds} | facts | {"accuracy": _accuracy(scorer, stack, "test")}


def _start(device: str) -> None:
    """Neither side is timed while a GPU's driver starts."""
    torch.zeros(1, device=choose("cnn", device).device)


def _accuracy(scorer: Callable[[np.ndarray], np.ndarray], stack: Path, name: str) -> float:
    split = load_split(stack, name)
    return float(np.mean(scorer(split.images).argmax(1) == split.labels))


def _write_stack(folder: Path, data: str, validation: bool) -> Path:
    """The files of `stack` that training reads. For validation, part of train stands in for the test set."""
    train, test = map({"mnist": mnist.load, "fashion": _fashion}[data], ("train", "t10k"))
    if validation:
        rows = np.split(np.random.default_rng(0).permutation(len(train[1])), [-VALIDATION_IMAGES])
        train, test = [(train[0][some], train[1][some]) for some in rows]
    folder.mkdir()
    for name, (images, labels) in {"train": train, "test": test}.items():
        np.save(folder / f"{name}.images.npy", images[..., None])
        np.save(folder / f"{name}.labels.npy", labels.astype(np.int64))
    scaling = (float(train[0].mean()) / 255,), (float(train[0].std()) / 255,)
    save_schema(folder, Schema((28, 28, 1), tuple("0123456789"), (0, 255), *scaling))
    return folder


def _fashion(split: str) -> tuple[np.ndarray, np.ndarray]:
    images, labels = (
        np.frombuffer(gzip.decompress((FASHION / f"{split}-{kind}-ubyte.gz").read_bytes()), np.uint8)
        for kind in ("images-idx3", "labels-idx1")
    )
    return images[16:].reshape(-1, 28, 28), labels[8:]


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    parser.add_argument("--validation", action="store_true", help="score on part of train, for tuning")
    for result in run(**vars(parser.parse_args())):
        print(json.dumps(result), flush=True)
