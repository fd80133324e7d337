"""Interrupts, kills, a full disk and rival runs: the next run is right, with no cleaning up."""

import random
import signal
import time
from collections import Counter
from pathlib import Path

import pytest

import commands
import direct
from api import Api, alive, family, killed_after
from commands import having, parsed
from digitflow.flows.dag import STAGES
from digitflow.flows.server.lease import leased
from digitflow.tasks.store.files import is_held

ENDLESS = ("--set", "cnn.epochs=10000", "--until", "train_cnn", "--json")


def weights(result):
    fits = ("means", "pca", "train_mlp", "train_cnn")
    return [Path(result["stages"][name]["dir"], "model.safetensors").read_bytes() for name in fits]


def wait_for_training(process):
    assert any(line.split()[:2] == ["train_cnn", "running"] for line in process.stderr)


def has_server(home):
    return is_held(home / "digitflow" / "temporary.lock")


def test_ctrl_c_interrupts_and_resume_goes_on_with_the_same_settings(server, copied, digitflow):
    longer = ("--set", "cnn.epochs=150", "--until", "evaluate_cnn", "--json")
    with killed_after(commands.start("run", *copied.arguments, *longer)) as process:
        wait_for_training(process)
        process.send_signal(signal.SIGINT)
        stopped = parsed(commands.finish(process), 130)
    assert stopped["state"] == "interrupted"
    assert server.reaches(server.flow_run(stopped))["state_type"] in ("CANCELLED", "CRASHED")
    resumed = parsed(digitflow("resume", "--store", copied.store, "--json"))
    assert having(resumed, "computed") == {"train_cnn", "evaluate_cnn"}
    assert resumed["stages"]["train_cnn"]["address"] == stopped["stages"]["train_cnn"]["address"]
    assert not any(copied.store.glob("_work/checkpoints/*"))


def test_a_killed_run_is_crashed_in_the_ui_and_holds_no_lock(server, copied, digitflow):
    with killed_after(commands.start("run", *copied.arguments, *ENDLESS)) as process:
        wait_for_training(process)
    last, *_ = parsed(digitflow("runs", "--store", copied.store, "--json"))
    assert last["state"] == "interrupted"
    assert server.reaches(server.flow_run(last))["state_type"] == "CRASHED"
    limited = parsed(digitflow("run", *copied.arguments, *ENDLESS, "--set", "operate.time_limit=15"), 1)
    assert limited["stages"]["train_cnn"]["reason"] == "it did not finish last time"
    assert "operate.time_limit" in limited["error"]


def test_four_first_runs_at_once_compute_each_entry_once(finished, tmp_path, monkeypatch):
    home = tmp_path / "prefect"
    monkeypatch.setenv("PREFECT_HOME", str(home))
    processes = [
        commands.start("run", finished.source, "--preset", "quick", "--json", cwd=tmp_path) for _ in range(4)
    ]
    results = [parsed(commands.finish(process)) for process in processes]
    assert Counter(name for result in results for name in having(result, "computed")) == dict.fromkeys(
        STAGES, 1
    )
    assert weights(results[0]) == weights(finished.result)
    assert not has_server(home)
    with leased("temporary") as lease:  # The one that they shared has gone, and lost no record.
        api = Api(lease.api_url(), home)
        for result in results:
            states = [task["state_type"] for task in api.of_run("task_runs", api.flow_run(result))]
            assert states == ["COMPLETED"] * len(STAGES)


def test_a_killed_run_leaves_no_server(finished, tmp_path):
    process = commands.start("run", finished.source, cwd=tmp_path, env={"PREFECT_HOME": tmp_path / "prefect"})
    with killed_after(process):
        started = commands.until(lambda: family(process)[1:], "the server to start")
        process.kill()
        assert commands.until(lambda: not alive(started), "the server to stop")


def test_a_write_that_fails_caches_nothing_wrong(finished, tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    script = (
        "import resource, sys, direct\n"
        "for size in (2_000, 30_000, 200_000):\n"
        f"    resource.setrlimit(resource.RLIMIT_FSIZE, (size, {limits[1]}))\n"
        "    try: print(direct.run(*sys.argv[1:])['state'])\n"
        "    except OSError: print('failed')"
    )
    process = commands.python("-Bc", script, finished.source, tmp_path, path=[Path(direct.__file__).parent])
    assert process.stdout.split() == ["failed"] * 3, process.stderr
    assert weights(direct.run(finished.source, tmp_path)) == weights(finished.result)
    assert not any(tmp_path.glob("_work/building/*"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_after_a_kill_at_any_moment_the_next_run_is_right(finished, tmp_path, seed):
    """Each seed kills a little after some line of the run's progress; the last few, before any."""
    chance, home = random.Random(seed), tmp_path / "prefect"
    arguments = ("run", finished.source, "--preset", "quick", "--json")
    options = {"cwd": tmp_path, "env": {"PREFECT_HOME": home}}
    with killed_after(commands.start(*arguments, **options)) as process:
        lines = 2 * seed + chance.randint(1, 2) if seed < len(STAGES) - 1 else 0
        for _ in range(lines):
            process.stderr.readline()
        time.sleep(chance.uniform(0, 0.2 if lines else 12))
        process.kill()
    result = parsed(commands.digitflow(*arguments, **options))
    assert weights(result) == weights(finished.result)
    assert (tmp_path / "artifacts/pictures/latest/report.html").samefile(result["report"])
    assert commands.until(lambda: not has_server(home), "the server to stop")
