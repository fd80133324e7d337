import json
import shlex
from pathlib import Path

import pytest

from commands import having, parsed
from digitflow.flows.grid import rank

SWEEP = ("--set", "mlp.lr=0.00001,0.05,1e30", "--set", "mlp.optimizer=sgd", "--seeds", 2)


def test_trials_are_ranked_on_validation_and_only_the_winner_is_scored(copied, finished, digitflow):
    result = parsed(digitflow("sweep", *copied.arguments, *SWEEP, "--json"))
    assert [row["settings"]["mlp.lr"] for row in result["ranking"]] == [0.05, 0.00001, 1e30]
    assert [row["mean"] is None for row in result["ranking"]] == [False, False, True]
    assert (result["winner"], list(result["models"])) == ({"mlp.lr": 0.05}, ["mlp"])

    stages = result["stages"]
    tuning = json.loads(Path(stages["stack [tuning]"]["dir"], "summary.json").read_bytes())
    assert sum(tuning["counts"].values()) == finished.result["dataset"]["counts"]["train"]
    manifests = {
        name: json.loads(Path(stages[name]["dir"], "manifest.json").read_bytes())
        for name in having(result, "computed")
        if name.startswith("evaluate")
    }
    data = {name: manifest["key"]["inputs"]["stack"] for name, manifest in manifests.items()}
    assert len(data) == 5
    assert [name for name in data if data[name] == data["evaluate_mlp"]] == ["evaluate_mlp"]
    assert (copied.store / "pictures/latest").resolve().name == finished.result["run"]

    again = digitflow("sweep", *copied.arguments, *SWEEP)
    assert "computed" not in again.stderr
    assert "--set mlp.lr=0.05" in again.stdout.splitlines()[-1]
    assert shlex.split(again.stdout.splitlines()[-1])[-2:] == ["--store", str(copied.store)]


def test_the_ranking_gives_mean_and_spread():
    best, worse, failed = rank([({"a": 1}, [1.0, None]), ({"a": 2}, [0.5, 0.7]), ({"a": 3}, [0.8, 0.8])])
    assert [row["settings"]["a"] for row in (best, worse, failed)] == [3, 2, 1]
    assert (worse["mean"], worse["spread"]) == pytest.approx((0.6, 0.02**0.5))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["cnn.lr=1,2", "mlp.lr=1,2"], "one model"),
        (["validate.tolerance=0,0.1"], "cannot be swept"),
        (["cnn.lr=0.1,fast"], "cnn.lr cannot be 'fast'"),
    ],
)
def test_a_wrong_grid_is_refused_before_anything_runs(digitflow, tmp_path, settings, cause):
    process = digitflow("sweep", *(f"--set={each}" for each in settings), cwd=tmp_path)
    assert (process.returncode, cause in process.stderr, list(tmp_path.iterdir())) == (2, True, [])
