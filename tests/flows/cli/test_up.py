"""One `digitflow up`, with its real server, scheduler and workers, serves this whole module."""

import json
import signal
import stat
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest

import commands
import mnist
import web
from api import Api, alive, family, killed_after
from browser import open_page
from commands import having, parsed
from digitflow.flows.dag import STAGES
from digitflow.flows.deployments import DEFINITION, WATCHDOG


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("up")
    home, log = folder / "prefect", folder / "up.log"
    with log.open("w") as output:
        process = commands.start(
            "up", "--port", 0, cwd=folder, env={"PREFECT_HOME": home}, stdout=output, stderr=output
        )
    with killed_after(process):
        commands.until(lambda: "Ready" in log.read_text() or process.poll() is not None, "up to be ready")
        assert process.poll() is None, log.read_text()
        address = next(word for word in log.read_text().split() if word.startswith("http"))
        api = Api(f"{address}/api", home)
        # It would fire if the tests ran at two in the morning.
        api.post(f"/deployments/{api.get('/deployments/name/digitflow/nightly')['id']}/pause_deployment")

        def digitflow(*arguments):
            return commands.digitflow(*arguments, cwd=folder, env={"PREFECT_HOME": home})

        source = mnist.write_folders(folder / "pictures")
        settings = {"source": str(source), "preset": "quick"}
        yield SimpleNamespace(**locals(), store=folder / "artifacts")


def record(up, run):
    name, _, identifier = up.api.get(f"/flow_runs/{run['id']}")["name"].partition(" ")
    return json.loads((up.store / name / "runs" / f"{identifier}.json").read_bytes())


@contextmanager
def ui_page(up, path):
    with open_page(up.address) as page:
        page.goto(up.address + path)
        page.locator("input[type=password]").fill(up.api.password)
        page.keyboard.press("Enter")
        page.locator("input[type=password]").wait_for(state="detached")
        page.goto(up.address + path)
        yield page


@pytest.fixture(scope="module")
def retried(up):
    """An on-demand run that fails for want of a training worker, and is then retried in the UI."""
    up.api.request("PATCH", "/work_pools/gpu", {"is_paused": True})
    run = up.api.launch("on-demand", settings=up.settings | {"train": {"pool": "gpu", "patience": 25}})
    failed, first = up.api.reaches(run), record(up, run)
    up.api.request("PATCH", "/work_pools/gpu", {"is_paused": False})
    with ui_page(up, f"/runs/flow-run/{run['id']}") as page:
        page.get_by_role("button", name="Open menu").first.click()
        page.get_by_role("menuitem", name="Retry").click()
        page.get_by_role("alertdialog").get_by_role("button", name="Retry").click()
        run = up.api.reaches(run, "SCHEDULED", "PENDING", "RUNNING")
    return SimpleNamespace(failed=failed, first=first, run=up.api.reaches(run), second=record(up, run))


def test_the_server_is_private(up):
    assert httpx.post(f"{up.api.url}/flow_runs/filter").status_code == 401
    assert stat.S_IMODE((up.home / "digitflow" / "password").stat().st_mode) == 0o600
    foreign = {"Origin": "http://127.0.0.1:1", "Access-Control-Request-Method": "POST"}
    assert "access-control-allow-origin" not in httpx.options(f"{up.api.url}/flows", headers=foreign).headers
    sockets = (each for process in family(up.process) for each in process.net_connections())
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert up.api.password.partition(":")[2] not in up.log.read_text()


def test_the_deployments_are_registered(up):
    deployments = {each["name"]: each for each in up.api.post("/deployments/filter")}
    pools = {name: deployments[name]["work_pool_name"] for name in ("on-demand", "nightly", "gpu")}
    assert pools == {"on-demand": "cpu", "nightly": "cpu", "gpu": "gpu"}
    assert deployments["nightly"]["schedules"][0]["schedule"]["cron"] == "0 2 * * *"
    for name in ("on-demand", "nightly"):
        assert deployments[name]["parameters"]["settings"]["train"] == {"pool": "gpu"}
        assert deployments[name]["job_variables"]["env"]["DIGITFLOW_STORE"] == str(up.store)
    assert [each["name"] for each in up.api.post("/automations/filter")].count(WATCHDOG) == 1


def test_a_second_up_points_to_the_first(up):
    process = up.digitflow("up")
    assert (process.returncode, up.address in process.stderr) == (2, True)


def test_retry_in_the_ui_redoes_only_what_failed(up, retried):
    assert retried.failed["state_type"] == "FAILED"
    assert having(retried.first, "failed") == {"train_mlp", "train_cnn"}
    assert retried.run["state_type"] == "COMPLETED"
    left = having(retried.first, "failed", "skipped")
    assert having(retried.second, "computed") == left | {"report"}
    trained = [child for child in up.api.children(retried.run) if child["state_type"] == "COMPLETED"]
    assert {(child["name"], child["work_pool_name"]) for child in trained} == {
        ("train_mlp", "gpu"),
        ("train_cnn", "gpu"),
    }


def test_run_finds_the_server_and_the_ui_shows_it(up, retried):
    result = parsed(up.digitflow("run", "pictures", "--preset", "quick", "--json"))
    assert having(result, "cached") == set(STAGES)
    run = up.api.flow_run(result)
    with ui_page(up, f"/runs/flow-run/{run['id']}") as page:
        page.get_by_text(f"pictures {result['run']}").first.wait_for()
        page.locator("canvas").first.wait_for()
        page.get_by_role("tab", name="Task Runs").click()
        page.get_by_text("evaluate_cnn").first.wait_for()
        page.get_by_text("Cached").first.wait_for()
        page.goto(f"{up.address}/artifacts/key/pictures-models")
        page.get_by_text("pictures-models").first.wait_for()


def test_a_deployed_run_refuses_a_relative_path(up):
    run = up.api.reaches(up.api.launch("on-demand", settings={"source": "pictures"}))
    assert run["state_type"] == "FAILED"
    assert "source must be absolute" in run["state"]["message"]


def test_a_schedule_fires_never_overlaps_and_notices_a_new_image(up, retried):
    def fired(kind):
        return up.api.post(
            "/flow_runs/filter",
            deployments={"name": {"any_": ["scheduled-pictures"]}},
            flow_runs={"state": {"type": {"any_": [kind]}}},
        )

    mnist.write_folders(up.source, 1, start=90)
    often = ("--cron", "* * * * * */5", "--set", "train.pool=")
    assert up.digitflow("schedule", "pictures", "--preset", "quick", *often).returncode == 0
    try:
        (run, *_) = commands.until(lambda: fired("COMPLETED"), "the schedule to fire")
        assert "concurrency limit" in fired("CANCELLED")[0]["state"]["message"]
    finally:
        assert up.digitflow("schedule", "pictures", "--remove").returncode == 0
    result = record(up, run)
    assert run["auto_scheduled"]
    assert result["stages"]["download"]["reason"].endswith(".png added")
    assert sum(result["dataset"]["counts"].values()) == 91
    assert (result["settings"]["operate.keep_runs"], result["settings"]["source"]) == (3, str(up.source))


def test_a_signed_url_on_a_schedule_stays_out_of_its_parameters(up):
    with web.serve(b"bytes") as site:
        assert (
            up.digitflow(
                "schedule", f"{site.url}/signed.dat?key=hush-hush", "--cron", "0 0 29 2 *"
            ).returncode
            == 0
        )
        run = up.api.reaches(up.api.launch("scheduled-signed", until=["download"]))
    assert run["state_type"] == "COMPLETED"
    assert site.requests[-1] == "/signed.dat?key=hush-hush"
    assert "hush" not in json.dumps([run, up.api.logs(run), up.api.post("/deployments/filter")])


def test_the_documented_notification_reaches_a_webhook(up):
    manual = (DEFINITION.parent / "docs" / "operations.md").read_text(encoding="utf-8")
    script = manual.partition("## Notifications")[2].partition("```python")[2].partition("```")[0]
    with web.serve() as site:
        env = up.api.env | {"WEBHOOK_URL": site.url}
        assert commands.python("-c", script, env=env).returncode == 0
        flow = up.api.get("/flows/name/digitflow")
        for kind in ("COMPLETED", "FAILED", "CRASHED"):
            run = up.api.post(
                "/flow_runs/", flow_id=flow["id"], name=f"ends {kind}", state={"type": "RUNNING"}
            )
            up.api.set_state(run, kind)
        commands.until(lambda: len(site.posts) >= 2, "the notifications")
    assert sorted("CRASHED" in post for post in site.posts) == [False, True]
    assert not any("COMPLETED" in post for post in site.posts)


@pytest.mark.slow
def test_a_run_whose_heartbeats_stop_is_marked_as_crashed(up):
    script = (
        "import os, time; from prefect import flow\n"
        "flow(lambda: (time.sleep(5), os._exit(1)), name='digitflow', flow_run_name='silent')()"
    )
    commands.python("-c", script, env=up.api.env | {"PREFECT_FLOWS_HEARTBEAT_FREQUENCY": 30})
    run = up.api.reaches(up.api.flow_run({"run": "silent"}))
    assert (run["state_type"], "No heartbeat" in run["state"]["message"]) == ("CRASHED", True)


def test_ctrl_c_stops_everything_even_in_mid_run(up):
    """The last in this module, as it ends the server."""
    endless = {"train": {"pool": "gpu"}, "cnn": {"epochs": 10_000}}
    up.api.launch("on-demand", settings=up.settings | endless, until=["train_cnn"])
    commands.until(lambda: any(up.store.glob("_work/building/train_cnn-*")), "training to begin")
    processes = family(up.process)
    up.process.send_signal(signal.SIGINT)
    assert up.process.wait(commands.PATIENCE) == 0
    commands.until(lambda: not alive(processes), "every process to end")
    assert "Traceback" not in up.log.read_text()
