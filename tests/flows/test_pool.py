"""Training on another pool, with prefect.yaml deployed by Prefect's own command and Prefect's own workers."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch

import commands
import direct
from api import kill_family, killed_after
from commands import having, parsed
from digitflow.flows.deployments import DEFINITION

ON_POOL = ("--set", "train.pool=gpu", "--until", "train_cnn", "--json")
ENDLESS = ("--set", "cnn.epochs=10000")


@pytest.fixture(scope="module")
def deployed(server, tmp_path_factory):
    for pool in ("cpu", "gpu"):
        server.post("/work_pools/", name=pool, type="process")
    store = tmp_path_factory.mktemp("deployed")
    server.prefect("--no-prompt", "deploy", "--all", cwd=DEFINITION.parent, env={"DIGITFLOW_STORE": store})
    return server


@contextmanager
def worker(api, folder, **env):
    folder.mkdir()
    env |= {"PREFECT_WORKER_QUERY_SECONDS": 0.5, "PREFECT_WORKER_HEARTBEAT_SECONDS": 3}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    arguments = ("worker", "start", "--pool", "gpu", "--limit", 1, "--name", folder.name)
    with killed_after(api.start_prefect(*arguments, env=env, cwd=folder, **quiet)) as process:
        yield process


def training_child(api, store):
    """The parent and child flow runs, once the child has begun to train."""
    commands.until(lambda: any(store.glob("_work/building/train_cnn-*")), "training to begin")
    parent = api.flow_run({"run": max(store.glob("*/runs/*.json")).stem})
    (child,) = api.children(parent)
    return parent, child


def test_a_pool_with_no_worker_fails_the_stage(deployed, copied, digitflow):
    process = digitflow("run", *copied.arguments, *ON_POOL, *ENDLESS, "--set", "train.patience=5")
    result = parsed(process, 1)
    assert "Pool gpu has had no worker online" in result["stages"]["train_cnn"]["error"]
    assert [child["state_type"] for child in deployed.children(deployed.flow_run(result))] == ["CRASHED"]


def test_a_pool_with_no_deployment_is_named(deployed, copied, digitflow):
    process = digitflow("run", *copied.arguments, *ON_POOL, *ENDLESS, "--set", "train.pool=tpu")
    assert "no deployment digitflow-train/tpu" in parsed(process, 1)["error"]


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_a_failing_child_gives_its_cause(deployed, copied, digitflow, tmp_path):
    with worker(deployed, tmp_path / "failing"):
        process = digitflow("run", *copied.arguments, *ON_POOL, *ENDLESS, "--set", "cnn.device=cuda")
    error = parsed(process, 1)["stages"]["train_cnn"]["error"]
    assert error.startswith("on pool gpu, Failed")
    assert "cnn.device" in error


def test_a_worker_with_another_torch_is_refused(deployed, copied, digitflow, tmp_path):
    (tmp_path / "libraries" / "torch-9.0.0.dist-info").mkdir(parents=True)
    with worker(deployed, tmp_path / "different", PYTHONPATH=tmp_path / "libraries"):
        error = parsed(digitflow("run", *copied.arguments, *ON_POOL, *ENDLESS), 1)["error"]
    assert "refused" in error
    assert f"torch: {torch.__version__.partition('+')[0]} → 9.0.0" in error


def test_cancelling_the_parent_cancels_the_child(deployed, copied, tmp_path):
    with (
        worker(deployed, tmp_path / "cancelled"),
        killed_after(commands.start("run", *copied.arguments, *ON_POOL, *ENDLESS)) as process,
    ):
        parent, child = training_child(deployed, copied.store)
        deployed.set_state(parent, "CANCELLING")
        assert parsed(commands.finish(process), 130)["state"] == "interrupted"
        assert [deployed.reaches(run)["state_type"] for run in (parent, child)] == ["CANCELLED"] * 2


def test_a_worker_killed_in_mid_training_fails_the_stage(deployed, copied, tmp_path):
    arguments = (*copied.arguments, *ON_POOL, *ENDLESS, "--set", "train.patience=30")
    with (
        worker(deployed, tmp_path / "killed") as doomed,
        killed_after(commands.start("run", *arguments)) as process,
    ):
        _, child = training_child(deployed, copied.store)
        kill_family(doomed)
        assert "killed or cut off" in parsed(commands.finish(process), 1)["error"]
    assert deployed.reaches(child)["state_type"] == "CRASHED"


def test_a_worker_that_shares_only_a_bucket_trains_for_everyone(
    deployed, bucket, finished, digitflow, tmp_path
):
    store = f"{bucket.url}/store"
    arguments = (finished.source, "--store", store, "--preset", "quick", *ON_POOL)
    elsewhere = tmp_path / "elsewhere"
    with worker(deployed, elsewhere, XDG_CACHE_HOME=elsewhere / "cache"):
        result = parsed(digitflow("run", *arguments))
    assert "train_cnn" in having(result, "computed")
    assert any(elsewhere.glob("cache/digitflow/stores/*/_cache/train_cnn/*/model.safetensors"))
    assert result["stages"]["train_cnn"]["address"] == finished.result["stages"]["train_cnn"]["address"]
    assert Path(result["stages"]["train_cnn"]["dir"], "model.safetensors").exists()
    assert direct.plan(finished.source, store, until=["train_cnn"]) == {}

    parent = deployed.flow_run(result)
    (child,) = deployed.children(parent)
    assert child["work_pool_name"] == "gpu"
    device = "cuda" if torch.cuda.is_available() else "cpu"
    assert f"trained on {device}" in child["state"]["message"].lower()
    recorded = json.dumps([result, parent, child, deployed.logs(parent), deployed.logs(child)])
    assert os.environ["AWS_SECRET_ACCESS_KEY"] not in recorded


def test_a_sweep_spreads_its_trials_over_the_pool(deployed, copied, tmp_path):
    arguments = (*copied.arguments, "--set", "mlp.epochs=1,2", "--set", "train.pool=gpu", "--json")

    def ready():
        trials = deployed.post("/flow_runs/filter", flow_runs={"name": {"like_": "train_mlp [mlp.epochs"}})
        workers = {each["name"] for each in deployed.post("/work_pools/gpu/workers/filter")}
        return len(trials) == 2 and workers >= {"first", "second"}

    # Paused until then, or one worker could finish a trial in time to take the other too.
    deployed.request("PATCH", "/work_pools/gpu", {"is_paused": True})
    with (
        worker(deployed, tmp_path / "first"),
        worker(deployed, tmp_path / "second"),
        killed_after(commands.start("sweep", *arguments)) as process,
    ):
        commands.until(ready, "both trials and both workers")
        deployed.request("PATCH", "/work_pools/gpu", {"is_paused": False})
        result = parsed(commands.finish(process))
    children = deployed.children(deployed.flow_run(result))
    assert sorted(child["name"] for child in children) == [
        "train_mlp",
        "train_mlp [mlp.epochs=1 seed=0]",
        "train_mlp [mlp.epochs=2 seed=0]",
    ]
    assert {child["labels"]["prefect.worker.name"] for child in children} == {"first", "second"}
