"""The flow, as Prefect records it and as Python calls it."""

import json
import os
import sys
import textwrap

import pytest
import torch

import commands
from commands import having, parsed
from digitflow.flows.dag import STAGES


def task_runs(server, run, count):
    def all_ended():
        tasks = {task["name"]: task for task in server.of_run("task_runs", run)}
        return tasks if sum(task["end_time"] is not None for task in tasks.values()) >= count else None

    return commands.until(all_ended, "the task records")


def test_every_stage_is_a_task_with_the_dags_edges(server, finished):
    run = server.flow_run(finished.result)
    assert (run["name"], run["state_type"]) == (f"pictures {finished.result['run']}", "COMPLETED")
    tasks = task_runs(server, run, len(STAGES))
    names = {task["id"]: name for name, task in tasks.items()}
    edges = {
        name: {names[each["id"]] for inputs in task["task_inputs"].values() for each in inputs}
        for name, task in tasks.items()
    }
    assert edges == {name: set(stage.inputs.values()) for name, stage in STAGES.items()}


def test_a_hit_is_cached_with_its_reason(server, copied, finished, digitflow):
    result = parsed(digitflow("run", *copied.arguments, "--until", "untar", "--json", env=server.env))
    state = task_runs(server, server.flow_run(result), 2)["untar"]["state"]
    assert (state["name"], state["message"]) == ("Cached", "nothing that it depends on has changed")


def test_artifacts_show_results_and_one_setting_keeps_images_out(server, copied, finished, digitflow):
    def artifacts(result):
        found = server.of_run("artifacts", server.flow_run(result))
        return {each["key"]: each["data"] for each in found if each["type"] == "markdown"}

    shown = artifacts(finished.result)
    assert "Validation passed" in shown["pictures-validation"]
    assert "| cnn |" in shown["pictures-models"]
    assert any("data:image/png" in each for key, each in shown.items() if key.startswith("pictures-means"))
    arguments = (finished.source, *copied.arguments[1:], "--set", "operate.ui_images=false", "--json")
    hidden = artifacts(parsed(digitflow("run", *arguments, env=server.env)))
    assert "pictures-models" in hidden
    assert not any(key.startswith(("pictures-means", "pictures-mlp-weights")) for key in hidden)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_one_failed_branch_spares_the_others(server, finished, digitflow, tmp_path):
    arguments = ("run", finished.source, "--preset", "quick", "--json")
    result = parsed(digitflow(*arguments, "--set", "cnn.device=cuda", cwd=tmp_path), 1)
    assert (result["state"], having(result, "failed")) == ("failed", {"train_cnn"})
    assert "GPU" in result["stages"]["train_cnn"]["error"]
    assert having(result, "skipped") == {"evaluate_cnn", "render_cnn"}
    assert set(result["models"]) == {"means_l1", "means_l2", "pca", "mlp"}
    assert "train_cnn" in (tmp_path / result["report"]).read_text(encoding="utf-8")
    assert not (tmp_path / "artifacts" / "pictures" / "latest").exists()
    state = server.flow_run(result)["state"]
    assert (state["type"], "train_cnn failed" in state["message"]) == ("FAILED", True)
    again = parsed(digitflow(*arguments, cwd=tmp_path))
    assert having(again, "computed") == {"train_cnn", "evaluate_cnn", "render_cnn", "report"}


def test_failed_validation_stops_the_dag_and_stays_viewable(server, copied, digitflow):
    (copied.source / "3" / "broken.png").write_bytes(b"not a picture")
    result = parsed(digitflow("run", *copied.arguments, "--json"), 1)
    assert "broken.png" in result["stages"]["validate"]["error"]
    assert (having(result, "failed"), result["dataset"], result["models"]) == ({"validate"}, None, {})
    kept = copied.store / "pictures" / "results" / result["run"] / "validation" / "validation.json"
    assert json.loads(kept.read_bytes())["passed"] is False
    shown = {each["key"]: each["data"] for each in server.of_run("artifacts", server.flow_run(result))}
    assert "Validation failed" in shown["pictures-validation"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
@pytest.mark.parametrize("state", ["COMPLETED", "FAILED"])
def test_a_name_that_is_not_utf8_costs_no_record(server, copied, digitflow, state):
    link = copied.source / "3" / os.fsdecode(b"caf\xe9.png")
    link.symlink_to(min(copied.source.glob("3/*.png")) if state == "COMPLETED" else "nowhere")
    process = digitflow("run", *copied.arguments, "--until", "download", "--json")
    run = server.flow_run(parsed(process, int(state == "FAILED")))
    task = task_runs(server, run, 1)["download"]
    assert (run["state_type"], task["state_type"]) == (state, state)
    assert "caf" in task["state"]["message"]


def test_as_a_subflow_it_gives_results_raises_on_failure_and_leaves_no_trace(server, copied):
    script = """
        import logging, signal, sys, torch
        from prefect import flow
        from prefect.settings import get_current_settings
        from digitflow.flows.baselines import baselines
        from digitflow.flows.settings import Settings

        def state():
            root = logging.getLogger()
            return (
                get_current_settings().model_dump(),
                signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM),
                root.level, list(root.handlers), torch.get_num_threads(), torch.get_rng_state().tolist(),
                torch.is_grad_enabled(), torch.get_default_dtype(),
            )

        @flow
        def mine(seed):
            before = state()
            results = baselines(Settings(source=sys.argv[1], store=sys.argv[2], preset="quick", seed=seed))
            assert state() == before
            return results

        print(sorted(mine(1).metrics))
        try:
            baselines(Settings(source=sys.argv[1], store=sys.argv[2], classes=["3", "nine"]))
        except Exception as error:
            print(type(error).__name__, "nine" in str(error))
    """
    process = commands.python("-c", textwrap.dedent(script), copied.source, copied.store, env=server.env)
    assert process.stdout.splitlines() == [
        "['cnn', 'means_l1', 'means_l2', 'mlp', 'pca']",
        "DigitflowError True",
    ], process.stderr
