"""A cached result is one that a fresh run could give, and nothing else is redone."""

import shutil
from pathlib import Path

import pytest

import direct
import mnist
from commands import having, parsed
from digitflow.flows.dag import STAGES

FITS = {"means", "pca", "train_mlp", "train_cnn"}


def test_a_second_run_computes_nothing(copied, finished, digitflow):
    result = parsed(digitflow("run", finished.source, "--store", copied.store, "--preset", "quick", "--json"))
    assert having(finished.result, "computed") == having(result, "cached") == set(STAGES)
    assert result["models"] == finished.result["models"]


def test_a_setting_reruns_only_its_stage_and_what_follows(copied, finished, digitflow):
    arguments = (*copied.arguments, "--set", "cnn.epochs=3", "--json")
    planned = parsed(digitflow("plan", *arguments))
    assert having(planned, "stale") == {"train_cnn"}
    assert having(planned, "waiting") == {"evaluate_cnn", "render_cnn", "report"}
    reason = planned["stages"]["train_cnn"]["reason"]
    assert reason.startswith("cnn.epochs: ")
    assert reason.endswith(" → 3")
    result = parsed(digitflow("run", *arguments))
    assert having(result, "computed") == {"train_cnn", "evaluate_cnn", "render_cnn", "report"}
    assert result["stages"]["train_cnn"]["reason"] == reason


def test_where_and_how_fast_are_no_part_of_a_key(copied, finished):
    elsewhere = {"cnn.device": "cpu", "train.threads": 1, "train.pool": "gpu", "download.retries": 1}
    assert direct.plan(finished.source, copied.store, elsewhere) == {}


def test_a_presets_own_value_is_no_change(copied, finished):
    epochs = direct.settings(finished.source, copied.store).resolved()["cnn.epochs"]
    assert direct.plan(finished.source, copied.store, {"cnn.epochs": epochs}, ["evaluate_cnn"]) == {}


def test_the_seed_moves_only_the_networks(copied, finished):
    assert direct.plan(finished.source, copied.store, {"seed": 1}) == dict.fromkeys(
        ("train_mlp", "train_cnn"), "seed: 0 → 1"
    )


def test_damage_to_any_file_is_named_by_the_plan(copied, finished):
    for name, stage in finished.result["stages"].items():
        for file in filter(Path.is_file, (copied.store / "_cache" / stage["address"]).rglob("*")):
            content = file.read_bytes()
            file.unlink()
            assert f"{file.name} is missing" in direct.plan(finished.source, copied.store)[name]
            file.write_bytes(bytes([content[0] ^ 1]) + content[1:] if content else b"x")
            ((stale, reason),) = direct.plan(finished.source, copied.store).items()
            assert stale == name
            assert file.name in reason
            assert "altered" in reason
            file.write_bytes(content)
    assert direct.plan(finished.source, copied.store) == {}


@pytest.mark.parametrize("stage", STAGES)
def test_a_damaged_stage_reruns_alone(copied, finished, stage):
    folder = copied.store / "_cache" / finished.result["stages"][stage]["address"]
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != "manifest.json")
    (files or [folder / "manifest.json"])[0].unlink()
    assert having(direct.run(finished.source, copied.store), "computed") == {stage}


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_the_same_images_elsewhere_retrain_nothing(copied, packing):
    source = (
        shutil.make_archive(copied.source, packing, copied.source.parent, "pictures") if packing else None
    )
    result = direct.run(source or copied.source, copied.store, until=FITS)
    assert having(result, "cached") >= FITS


def test_moving_a_picture_to_another_class_retrains(copied):
    picture = min(copied.source.glob("3/*.png"))
    picture.rename(copied.source / "7" / picture.name)
    assert direct.plan(copied.source, copied.store) == {
        "download": f"the source changed: 7/{picture.name} added, 3/{picture.name} removed"
    }
    assert having(direct.run(copied.source, copied.store, until=FITS), "computed") >= FITS


def test_the_same_seed_gives_the_same_weights_so_a_refresh_stops_there(copied, finished):
    networks, evaluations = ["train_mlp", "train_cnn"], ["evaluate_mlp", "evaluate_cnn"]
    result = direct.run(finished.source, copied.store, until=evaluations, refresh=networks)
    assert having(result, "computed") == set(networks)
    for name in networks:
        first, second = (Path(each["stages"][name]["dir"]) for each in (finished.result, result))
        assert (first / "model.safetensors").read_bytes() == (second / "model.safetensors").read_bytes()


def test_editing_latest_harms_nothing(copied, finished):
    report = copied.store / "pictures" / "latest" / "report.html"
    original = report.read_bytes()
    report.write_text("scribbled on")
    assert not having(direct.run(finished.source, copied.store), "computed")
    assert report.read_bytes() == original


def test_a_new_source_is_not_explained_by_another(copied, tmp_path):
    other = mnist.write_folders(tmp_path / "other", 6)
    assert direct.plan(other, copied.store) == {"download": "nothing cached"}


def test_planning_writes_nothing(digitflow, tmp_path):
    stages = parsed(digitflow("plan", "--json", cwd=tmp_path))["stages"]
    assert [stage["state"] for stage in stages.values()] == ["stale"] + ["waiting"] * (len(STAGES) - 1)
    assert not list(tmp_path.iterdir())
