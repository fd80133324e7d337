"""Every test has a Prefect home and cache folder that are not the user's, and no telemetry."""

import json
import os
import shutil
import subprocess
import tempfile
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import fsspec
import pytest

import commands
import mnist
from api import Api
from digitflow.flows.server.lease import leased

_HOME = Path(tempfile.mkdtemp(prefix="digitflow-tests-"))
for name in list(os.environ):
    if name.upper().startswith(("PREFECT_", "DIGITFLOW_", "AWS_")) or name.upper().endswith("_PROXY"):
        del os.environ[name]
os.environ.update(
    PREFECT_HOME=str(_HOME / "prefect"),
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    DO_NOT_TRACK="1",
    XDG_CACHE_HOME=str(_HOME / "cache"),
    MPLCONFIGDIR=str(_HOME / "matplotlib"),
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    OMP_WAIT_POLICY="passive",  # Tests run side by side, where spinning threads would starve each other.
)


def pytest_unconfigure():
    shutil.rmtree(_HOME, ignore_errors=True)


@pytest.fixture(scope="session")
def server():
    """One temporary server that stays up, so that each run need not start its own."""
    with leased("temporary") as lease:
        yield Api(lease.api_url(), os.environ["PREFECT_HOME"])


@pytest.fixture(scope="session")
def digitflow(request):
    """Runs the real command, and gives a CompletedProcess."""

    def call(*arguments, **options) -> subprocess.CompletedProcess:
        if arguments[0] in ("run", "resume", "sweep"):
            request.getfixturevalue("server")
        return commands.digitflow(*arguments, **options)

    return call


@pytest.fixture(scope="session")
def finished(digitflow, tmp_path_factory):
    """One complete run on 90 pictures of 3, 5 and 7, named `pictures`. Leave it as it is."""
    folder = tmp_path_factory.mktemp("finished")
    source, store = mnist.write_folders(folder / "pictures"), folder / "store"
    process = digitflow("run", source, "--store", store, "--preset", "quick", "--json")
    assert process.returncode == 0, process.stderr
    return SimpleNamespace(source=source, store=store, result=json.loads(process.stdout), process=process)


@pytest.fixture
def copied(finished, tmp_path):
    """A copy of the finished run's source and store that a test may change, and that run's arguments."""
    source, store = tmp_path / "pictures", tmp_path / "store"
    shutil.copytree(finished.source, source)
    shutil.copytree(finished.store, store, symlinks=True)
    return SimpleNamespace(
        source=source, store=store, arguments=(source, "--store", store, "--preset", "quick")
    )


@pytest.fixture
def bucket(monkeypatch):
    """An empty bucket on an S3 server on loopback, with the variables that lead to it."""
    s3 = import_module("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    s3.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{s3.get_host_and_port()[1]}")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "testing")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-secret-for-testing")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    url = f"s3://bucket-{os.urandom(4).hex()}"
    files = fsspec.filesystem("s3", use_listings_cache=False, skip_instance_cache=True)
    files.mkdir(url)
    yield SimpleNamespace(url=url, files=files)
    s3.stop()
