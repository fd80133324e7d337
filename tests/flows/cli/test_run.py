import os
from contextlib import suppress

import pytest

import commands
import web
from commands import parsed
from digitflow.flows.dag import STAGES


def test_without_a_terminal_there_are_plain_lines_and_no_library_noise(finished):
    lines = finished.process.stderr.splitlines()
    assert {line.split()[0] for line in lines} == set(STAGES)
    assert "\x1b" not in finished.process.stderr


def test_a_terminal_gets_a_bar_and_then_the_table(server, copied):
    reader, terminal = pytest.importorskip("pty").openpty()
    arguments = (*copied.arguments, "--set", "cnn.epochs=60", "--until", "evaluate_cnn")
    process = commands.start(
        "run", *arguments, stdout=terminal, stderr=terminal, env={"TERM": "xterm", "COLUMNS": 120}
    )
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(reader, "rb", buffering=0) as screen:
        while block := screen.read(4096):
            shown += block
    assert process.wait() == 0
    assert "━" in shown.decode()
    assert "95% interval" in shown.decode().rpartition("━")[2]


def test_a_named_server_that_is_down_is_an_error_not_a_fallback(copied, digitflow):
    with web.serve() as site:
        site.faults = [404] * 99
        process = digitflow("run", *copied.arguments, "--json", env={"PREFECT_API_URL": f"{site.url}/api"})
    assert site.url in parsed(process, 1)["error"]


@pytest.mark.parametrize("command", [["schedule"], ["up", "--workers", "gpu"]])
def test_the_other_commands_name_a_server_that_is_down(digitflow, tmp_path, command):
    with web.serve() as site:
        env = {"PREFECT_API_URL": f"{site.url}/api", "PREFECT_CLIENT_MAX_RETRIES": 0}
    process = digitflow(*command, cwd=tmp_path, env=env)
    assert process.returncode == 1
    assert process.stderr.startswith(f"Your Prefect settings name the server {site.url}")


def test_the_server_and_its_password_stay_clear_of_a_proxy(digitflow, tmp_path):
    with web.serve() as proxy:
        env = {"HTTP_PROXY": proxy.url, "NO_PROXY": "localhost"}
        process = digitflow("run", "--until", "download", "--json", cwd=tmp_path, env=env)
    assert proxy.requests + proxy.posts == []
    assert parsed(process)["state"] == "completed"


def test_runs_lists_the_history_and_resume_needs_a_failure(finished, digitflow):
    header, row = digitflow("runs", "--store", finished.store).stdout.splitlines()
    assert header.split()[:2] == ["Run", "Name"]
    assert (row.split()[0], row.split()[-1]) == (finished.result["run"], "latest")
    process = digitflow("resume", "--store", finished.store)
    assert (process.returncode, "no failed or interrupted run" in process.stderr) == (2, True)
