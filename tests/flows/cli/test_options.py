import os
from argparse import ArgumentParser

import pytest

from digitflow.flows.cli import options
from digitflow.flows.deployments import DEFINITION
from digitflow.tasks.errors import UsageError


def settings(*arguments):
    parser = ArgumentParser()
    options.add_settings(parser)
    return options.settings_from(parser.parse_args(list(map(str, arguments))))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "cnn.epoch=3"], "Did you mean cnn.epochs?"),
        (["--set", "cnn.epochs=-1"], "cnn.epochs cannot be '-1'"),
        (["--set", "cnn.epochs=nan"], "cnn.epochs cannot be 'nan'"),
        (["--set", "cnn.epochs"], "KEY=VALUE"),
        (["--until", "train_cn"], "Did you mean train_cnn?"),
        (["--refresh", "everything"], "There is no stage everything"),
        (["--refresh", "pca", "--until", "read"], "leaves out of the run"),
        (["--name", "../up"], "usable as a folder"),
        (["--classes", "3"], "classes cannot be"),
        (["--config", "absent.toml"], "Cannot read absent.toml"),
        (["fashion_mnist"], "Did you mean fashion-mnist?"),
        (["ftp://data.example/x"], "must begin with https://"),
    ],
)
def test_wrong_usage_is_explained_and_exits_with_2(digitflow, tmp_path, arguments, message):
    process = digitflow("run", *arguments, cwd=tmp_path)
    assert (process.returncode, process.stdout) == (2, "")
    assert message in process.stderr
    assert not list(tmp_path.iterdir())


def test_options_override_a_config_whose_paths_are_relative_to_it(tmp_path):
    (tmp_path / "data").mkdir()
    config = tmp_path / "run.toml"
    config.write_text(
        'source = "data"\nclasses = [3, 7]\nseed = 1\n[cnn]\nepochs = 2\n', encoding="utf-8-sig"
    )
    found = settings("--config", config, "--seed", 5, "--set", "mlp.epochs=0.5")
    assert (found.source, found.classes, found.seed) == (str(tmp_path / "data"), ("3", "7"), 5)
    assert (found.resolved()["cnn.epochs"], found.resolved()["mlp.epochs"]) == (2, 0.5)


def test_an_empty_value_gives_the_default_but_is_no_source(tmp_path):
    config = tmp_path / "run.toml"
    config.write_text("seed = 1\n[pca]\ncomponents = 2\n[cnn]\nepochs = 2\n")
    found = settings("--config", config, "--set=seed=", "--set=pca.components=", "--set=cnn.epochs=")
    assert found.resolved() == settings().resolved()
    with pytest.raises(UsageError, match="source is empty"):
        settings("")


def test_a_link_stays_a_link_so_that_a_schedule_follows_it(tmp_path, monkeypatch):
    (tmp_path / "may" / "3").mkdir(parents=True)
    (tmp_path / "current").symlink_to("may")
    monkeypatch.chdir(tmp_path)
    found = settings("current")
    assert (found.source, found.run_name) == (str(tmp_path / "current"), "current")
    assert settings("may/3/..").source == str(tmp_path / "may")


@pytest.mark.parametrize(
    ("source", "store"), [("scans", "scans"), ("scans", "."), ("s3://bucket/scans/", "s3://bucket")]
)
def test_a_store_may_not_write_into_the_source(tmp_path, monkeypatch, source, store):
    (tmp_path / "scans").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match="would write into the source"):
        settings(source, "--store", store)
    assert settings("--store", store).source == "mnist"


def test_a_device_or_a_pipe_is_no_source():
    with pytest.raises(UsageError, match="is not a file"):
        settings(os.devnull)


def test_the_store_is_the_option_or_the_variable_or_artifacts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert settings().store == str(tmp_path / "artifacts")
    monkeypatch.setenv("DIGITFLOW_STORE", "there")
    assert (settings().store, settings("--store", "here").store) == (
        str(tmp_path / "there"),
        str(tmp_path / "here"),
    )


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("https://data.example/my digits.tar.gz?key=1", "my-digits"),
        ("s3://bucket/a/con/", "data-con"),
        ("s3://bucket/scans.v2", "scans.v2"),
    ],
)
def test_a_run_is_named_for_its_source(source, name):
    assert settings(source).run_name == name


def test_the_manual_lists_every_setting():
    pages = (DEFINITION.parent / "docs" / f"{page}.md" for page in ("settings", "data", "training"))
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    manual += manual.replace("`cnn.", "`mlp.")  # The two networks have the same settings.
    missing = [name for name in options.FIELDS if f"`{name}`" not in manual]
    assert missing == []
