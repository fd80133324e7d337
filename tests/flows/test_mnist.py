"""The default run on the embedded MNIST, against the methods' known answers."""

import json
from pathlib import Path

import numpy as np
import pytest

import commands
import direct
import mnist
from commands import having, parsed
from digitflow.flows.dag import STAGES
from digitflow.tasks.means.distances import l1, l2
from digitflow.tasks.model import load_model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mnist")


@pytest.fixture(scope="module")
def result(digitflow, folder):
    return parsed(digitflow("run", "--json", cwd=folder))


def test_the_data_set(result):
    assert having(result, "computed") == set(STAGES)
    assert result["dataset"] | {"understood": 0, "notes": 0, "warnings": 0} == {
        "shape": [28, 28, 1],
        "classes": list("0123456789"),
        "pixel_range": [0, 255],
        "scored": "test",
        "counts": {"train": 60_000, "valid": 0, "test": 10_000, "unlabelled": 0},
    } | {"understood": 0, "notes": 0, "warnings": 0}


def test_the_accuracies(result):
    accuracy = {name: model["accuracy"] for name, model in result["models"].items()}
    assert (accuracy["means_l1"], accuracy["means_l2"], accuracy["pca"]) == (0.6685, 0.8203, 0.9636)
    assert accuracy["mlp"] >= 0.98
    assert accuracy["cnn"] >= 0.994
    assert all(
        each["interval"][0] < each["accuracy"] < each["interval"][1] for each in result["models"].values()
    )


@pytest.mark.parametrize(
    ("kind", "ratios", "components"),
    [
        ("standardised", [0.056467, 0.040783, 0.037394], [236, 331, 543]),
        ("centred", [0.097047, 0.070959, 0.061691], [87, 154, 331]),
    ],
)
def test_the_variance(result, kind, ratios, components):
    variance = json.loads(Path(result["stages"]["pca"]["dir"], "variance.json").read_bytes())
    assert variance["constant"] == 67
    assert variance[kind]["ratio"][:3] == pytest.approx(ratios, abs=1e-6)
    assert [variance[kind]["components_for"][share] for share in ("90", "95", "99")] == components


def test_the_classifier_on_standardised_components(result, folder):
    other = direct.run("mnist", folder / "artifacts", {"pca.standardise": True}, ["evaluate_pca"])
    assert other["models"]["pca"]["accuracy"] == 0.8893


def test_threes_and_sevens(result, folder):
    other = direct.run("mnist", folder / "artifacts", {"classes": ["3", "7"]}, ["evaluate_means"])
    assert other["dataset"]["counts"] == {
        "train": 6131 + 6265,
        "valid": 0,
        "test": 1010 + 1028,
        "unlabelled": 0,
    }
    assert other["models"]["means_l1"]["per_class"] == pytest.approx({"3": 926 / 1010, "7": 1013 / 1028})
    assert other["models"]["means_l2"]["per_class"] == pytest.approx({"3": 968 / 1010, "7": 1001 / 1028})
    weights = load_model(Path(other["stages"]["means"]["dir"])).weights
    assert weights["counts"].tolist() == [6131, 6265]
    image, ideals = mnist.load()[0][10_000].reshape(1, -1) / np.float32(255), weights["means"].reshape(2, -1)
    assert l1(image, ideals)[0] == pytest.approx([0.1114, 0.1586], abs=5e-5)
    assert l2(image, ideals)[0] == pytest.approx([0.2021, 0.3021], abs=5e-5)


def test_latest_holds_the_results_under_readable_names(result, folder):
    latest = folder / "artifacts" / "mnist" / "latest"
    assert (latest / "report.html").samefile(result["report"])
    assert (latest / "report.html").stat().st_size < 5e6
    for model in ("means", "pca", "mlp", "cnn"):
        assert (latest / "models" / model / "model.safetensors").is_file()
        assert (latest / "metrics" / model / "metrics.json").is_file()
        assert any((latest / "figures" / model).glob("*.png"))


def test_with_no_server_a_cached_run_needs_neither_prefect_nor_torch(result, folder):
    env = {"PREFECT_HOME": folder / "unused", "PYTHONPROFILEIMPORTTIME": 1}
    process = commands.digitflow("run", cwd=folder, env=env)
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "pydantic" in imported
    assert not imported & {"prefect", "torch", "numpy", "great_expectations"}
    assert f"{result['models']['cnn']['accuracy']:.2%}" in process.stdout
    assert process.stdout.endswith(f"Report: {Path('artifacts/mnist/latest/report.html')}\n")
