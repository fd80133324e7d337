"""Code and libraries are part of a key. These tests edit a copy of the package."""

import shutil
from pathlib import Path

import pytest

import commands
from commands import having, parsed
from digitflow import tasks

CHECKOUT = Path(tasks.__file__).parents[1]


@pytest.fixture
def package(tmp_path):
    for part in ("flows", "tasks"):
        shutil.copytree(CHECKOUT / part, tmp_path / "code" / "digitflow" / part)
    return tmp_path / "code" / "digitflow"


@pytest.fixture
def call(package, copied, finished, digitflow):
    arguments = (finished.source, *copied.arguments[1:], "--json")
    return lambda command: parsed(digitflow(command, *arguments, env={"PYTHONPATH": package.parent}))


def append(path, text):
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")


def stale(plan):
    return {name: plan["stages"][name]["reason"] for name in having(plan, "stale")}


def test_editing_a_module_that_pca_imports_reruns_pca(package, call):
    append(package / "tasks/pca/complete.py", "\nEDITED = True\n")
    assert stale(call("plan")) == {"pca": "code: tasks/pca/complete.py changed"}


def test_comments_docstrings_and_line_endings_rerun_nothing(package, call):
    for path in package.rglob("*.py"):
        text = path.read_bytes().replace(b'"""', b'"""Reworded. ', 1) + b"\n\n# A comment.\n"
        path.write_bytes(text.replace(b"\n", b"\r\n"))
    (package / "tasks/pca/.#fit.py").symlink_to("an editor's lock")
    assert not having(call("plan"), "stale", "waiting")


def test_editing_a_figure_never_retrains(package, call):
    for path in [*package.glob("tasks/figures/*.py"), *package.glob("tasks/*/render.py")]:
        append(path, "\nEDITED = True\n")
    # The figures come out the same, so the report reruns only because it imports figure code too.
    assert having(call("run"), "computed") == {
        "render_means",
        "render_pca",
        "render_mlp",
        "render_cnn",
        "report",
    }


def test_a_template_is_code(package, call):
    append(package / "tasks/report/page.css", "p { color: red }")
    assert stale(call("plan")) == {"report": "code: tasks/report/page.css changed"}


def test_a_new_release_of_a_library_reruns_only_its_users(package, call):
    (package.parent / "torch-9.0.0+cu999.dist-info").mkdir()
    reasons = stale(call("plan"))
    assert set(reasons) == {"train_mlp", "train_cnn"}
    assert reasons["train_cnn"].startswith("torch: ")
    assert reasons["train_cnn"].endswith(" → 9.0.0")


def test_a_module_edited_during_a_run_is_not_cached_under_its_old_key(package, copied):
    script = (
        "import sys, direct\n"
        "open(sys.argv[1], 'a').write('EDITED = True')\n"
        "print(direct.run(*sys.argv[2:], until=['pca'], refresh=['pca'])['error'])"
    )
    process = commands.python(
        "-c",
        script,
        package / "tasks/pca/complete.py",
        copied.source,
        copied.store,
        path=[package.parent, CHECKOUT / "tests"],
    )
    assert "tasks/pca/complete.py was edited after this process started" in process.stdout
