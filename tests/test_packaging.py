"""A wheel and a git URL, each in a new environment. It borrows the libraries, since tests have no network."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

import commands
from commands import having, parsed
from digitflow.flows.deployments import DEFINITION


def call(*command, **options):
    process = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout.strip()


@pytest.fixture
def project(tmp_path):
    """A copy of what a build needs, so that building leaves nothing in the checkout."""
    project = tmp_path / "project"
    for folder in ("flows", "tasks"):
        shutil.copytree(
            DEFINITION.parent / folder, project / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in ("pyproject.toml", "prefect.yaml", "README.md"):
        shutil.copy(DEFINITION.parent / file, project)
    return project


def wheel(project):
    call(sys.executable, "-m", "build", "--no-isolation", project)  # By way of a source distribution.
    return next(project.glob("dist/*.whl"))


def git_url(project):
    identity = ("-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false")
    for command in (["init"], ["add", "."], [*identity, "commit", "--message", "Copy"]):
        call("git", *command, cwd=project)
    return f"git+{project.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_runs_beside_the_users_own_flows_and_tasks(
    server, finished, project, tmp_path, package
):
    venv.create(tmp_path / "env")
    paths = sysconfig.get_paths("venv", vars={"base": tmp_path / "env"})
    python, site = Path(paths["scripts"], "python"), Path(paths["purelib"])
    (site / "libraries.pth").write_text(str(Path(pytest.__file__).parents[1]))
    alone = ("--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed", "--no-cache-dir")
    call(python, "-m", "pip", "--disable-pip-version-check", "install", *alone, package(project))
    shutil.rmtree(project)

    folder = tmp_path / "elsewhere"
    (folder / "flows").mkdir(parents=True)
    for theirs in ("tasks.py", "flows/__init__.py"):
        (folder / theirs).write_text(
            "raise SystemExit('the user’s own module was imported')", encoding="utf-8"
        )
    where = call(python, "-c", "from digitflow.flows import dag; print(dag.__file__)", cwd=folder)
    assert Path(where).is_relative_to(site)
    assert (site / "digitflow" / "prefect.yaml").read_bytes() == DEFINITION.read_bytes()

    options = {"command": python.with_name("digitflow"), "cwd": folder}
    result = parsed(commands.digitflow("run", finished.source, "--preset", "quick", "--json", **options))
    assert not having(result, "failed", "skipped", "cached")
    assert result["stages"]["train_cnn"]["address"] == finished.result["stages"]["train_cnn"]["address"]
    embedded = parsed(commands.digitflow("run", "--until", "download", "--json", **options))
    assert "mnist.tgz" in Path(embedded["stages"]["download"]["dir"], "files.json").read_text()
