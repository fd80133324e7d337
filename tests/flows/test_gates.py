import pytest

import direct
import mnist


def latest(copied):
    return (copied.store / "pictures" / "latest").resolve()


def test_too_low_an_accuracy_fails_the_run_and_leaves_latest(copied, finished):
    before, accuracy = latest(copied), finished.result["models"]["means_l1"]["accuracy"]
    gate = {"gate.model": "means_l1", "name": "pictures"}
    failed = direct.run(copied.source, copied.store, gate | {"gate.min_accuracy": 1})
    assert accuracy < 1
    assert (failed["state"], latest(copied)) == ("failed", before)
    assert "below the gate.min_accuracy" in failed["error"]
    passed = direct.run(copied.source, copied.store, gate | {"gate.min_accuracy": accuracy})
    assert passed["state"] == "completed"
    assert latest(copied) != before


def test_only_a_significant_drop_fails_the_run(tmp_path):
    source, store = mnist.write_folders(tmp_path / "pictures", 1500, range(10)), tmp_path / "store"
    gate = {"gate.model": "pca", "gate.no_drop": True, "cnn.epochs": 0.1, "mlp.epochs": 0.1}
    assert direct.run(source, store, gate | {"pca.components": 30})["state"] == "completed"
    assert direct.run(source, store, gate | {"pca.components": 29})["state"] == "completed"
    before = (store / "pictures" / "latest").resolve()
    dropped = direct.run(source, store, gate | {"pca.components": 2})
    assert (dropped["state"], "gate.no_drop" in dropped["error"]) == ("failed", True)
    assert (store / "pictures" / "latest").resolve() == before


@pytest.mark.parametrize("until", [["report"], ["stack"]])
def test_a_partial_run_does_not_become_latest(copied, until):
    before = latest(copied)
    assert direct.run(copied.source, copied.store, until=until)["state"] == "completed"
    assert latest(copied) == before
