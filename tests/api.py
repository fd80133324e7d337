"""Asking a Prefect server what it has recorded, and running the `prefect` command against it."""

import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

import commands

FINAL = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")


class Api:
    def __init__(self, url, home):
        self.url = url
        self.password = Path(home, "digitflow", "password").read_text()
        self.env = {"PREFECT_HOME": home, "PREFECT_API_URL": url, "PREFECT_API_AUTH_STRING": self.password}
        self._client = httpx.Client(base_url=url, auth=tuple(self.password.split(":")), timeout=60)

    def request(self, method, path, body=None):
        def answered():  # The server says 503 while its database is busy, and Prefect's client also retries.
            response = self._client.request(method, path, json=body)
            return response.status_code != 503 and response

        response = commands.until(answered, "the server to answer").raise_for_status()
        return response.json() if response.content else None

    def get(self, path):
        return self.request("GET", path)

    def post(self, path, **body):
        return self.request("POST", path, body)

    def flow_run(self, result):
        """The flow run of a run that `--json` printed."""
        (run,) = self.post("/flow_runs/filter", flow_runs={"name": {"like_": result["run"]}})
        return run

    def of_run(self, kind, run):
        """Its task_runs or artifacts."""
        return self.post(f"/{kind}/filter", flow_runs={"id": {"any_": [run["id"]]}})

    def children(self, run):
        return self.post("/flow_runs/filter", flow_runs={"parent_flow_run_id": {"any_": [run["id"]]}})

    def logs(self, run):
        return [
            log["message"] for log in self.post("/logs/filter", logs={"flow_run_id": {"any_": [run["id"]]}})
        ]

    def launch(self, deployment, **parameters):
        found = self.get(f"/deployments/name/digitflow/{deployment}")
        return self.post(f"/deployments/{found['id']}/create_flow_run", parameters=parameters)

    def set_state(self, run, kind, name=None):
        return self.post(f"/flow_runs/{run['id']}/set_state", state={"type": kind, "name": name})

    def reaches(self, run, *kinds):
        def arrived():
            now = self.get(f"/flow_runs/{run['id']}")
            return now if now["state_type"] in (kinds or FINAL) else None

        return commands.until(arrived, f"the run to be {kinds or 'over'}")

    def start_prefect(self, *arguments, env=None, **options):
        env = self.env | (env or {})
        return commands.start("-m", "prefect", *arguments, command=sys.executable, env=env, **options)

    def prefect(self, *arguments, **options):
        process = commands.finish(self.start_prefect(*arguments, **options))
        assert process.returncode == 0, process.stdout + process.stderr


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def alive(processes):
    def lives(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return list(filter(lives, processes))


def kill_family(process):
    """Kill a process that a test started, with all that it started, as a power cut would."""
    for member in family(process) if process.poll() is None else ():
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()


@contextmanager
def killed_after(process):
    try:
        yield process
    finally:
        kill_family(process)
