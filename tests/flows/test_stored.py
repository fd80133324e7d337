"""fixtures/store-1.tar.xz is a store as release 0.1.0 wrote it: a run on 60 threes and sevens at 14×14.

Users keep theirs, so a change that fails here breaks them. Leave the fixture as it is: give a changed
network a new name, and a changed layout a new format with a migration.
"""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest

import direct
import mnist
import sources
from commands import parsed
from digitflow.flows.results import Results
from digitflow.tasks.store.files import list_files
from digitflow.tasks.store.marker import FORMAT, MARKER

RUN = "20270104-121523-1ad03"


@pytest.fixture
def store(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "fixtures" / "store-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "store"


def test_its_runs_are_listed_and_its_results_load(store, digitflow):
    (run,) = parsed(digitflow("runs", "--store", store, "--json"))
    assert (run["run"], run["name"], run["state"]) == (RUN, "digits", "completed")
    results = Results.open(store=store)
    assert results.classes == ["3", "7"]
    assert results.tensors("train")[0].shape == (54, 1, 14, 14)
    assert results.metrics["cnn"]["count"] == len(results.predictions("cnn")) == 6


@pytest.mark.parametrize("model", ["means_l1", "means_l2", "pca", "mlp", "cnn"])
def test_its_models_predict(store, model, tmp_path):
    images, labels = mnist.load("t10k")
    chosen = np.flatnonzero(np.isin(labels, (3, 7)))[:40]
    sources.write(tmp_path / "new", {"images-idx3-ubyte": sources.idx(images[chosen])})
    found = Results.open(RUN, store).model(model).predict(tmp_path / "new")
    assert np.mean([int(each.label) for each in found] == labels[chosen]) >= 0.9


def test_it_takes_a_new_run(store, tmp_path):
    source = mnist.write_folders(tmp_path / "digits", 20, (3, 7))
    assert direct.run(source, store, until=["means"])["state"] == "completed"
    assert Results.open("digits", store).run.id == RUN


@pytest.mark.parametrize("command", ["plan", "runs", "gc", "export"])
def test_a_newer_format_is_refused_untouched(store, digitflow, command):
    (store / MARKER).write_text(json.dumps({"format": FORMAT + 1}))
    before = list_files(store)
    process = digitflow(command, "--store", store)
    assert (process.returncode, "Upgrade digitflow" in process.stderr) == (2, True)
    assert list_files(store) == before
