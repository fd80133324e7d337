import gc
import itertools
import json

import pytest

import networks
from digitflow.tasks.errors import StoppedError
from digitflow.tasks.training import loop
from digitflow.tasks.training.batches import Batches


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    monkeypatch.setattr(loop, "PROGRESS_SECONDS", 0)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)


def stop_at(share):
    def progress(done, total, note):
        if done / total >= share:
            raise StoppedError

    return progress


@pytest.mark.parametrize(
    ("model", "preset", "count"),
    [("cnn", "best", 40), ("cnn", "classic", 60), ("mlp", "standard", 6000), ("mlp", "classic", 200)],
)
def test_a_run_that_is_stopped_twice_ends_with_the_bytes_of_an_unbroken_one(model, preset, count, tmp_path):
    stack, names = networks.digits(tmp_path / "stack", count), itertools.count()

    def train(**job):
        return networks.train(model, stack, tmp_path / str(next(names)), preset, job=job, epochs=0.1)

    checkpoints, lines = tmp_path / "checkpoints", []
    for share in (0.3, 0.8):
        with pytest.raises(StoppedError):
            train(checkpoints=checkpoints, progress=stop_at(share))
    resumed = train(checkpoints=checkpoints, log=lines.append)
    assert any(line.startswith("Resuming from the checkpoint") for line in lines)
    assert networks.files(resumed) == networks.files(train())


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda saved: saved[:-100], lambda saved: saved[:9000] + b"damage" + saved[9006:]],
    ids=["empty", "cut", "altered"],
)
def test_a_damaged_checkpoint_is_passed_over(damage, tmp_path):
    stack, lines = networks.digits(tmp_path / "stack", 2000), []
    job = {"checkpoints": tmp_path / "checkpoints", "log": lines.append}
    first = networks.train("mlp", stack, tmp_path / "first", job=job, epochs=0.05)
    (path,) = job["checkpoints"].iterdir()
    path.write_bytes(damage(path.read_bytes()))
    again = networks.train("mlp", stack, tmp_path / "again", job=job, epochs=0.05)
    assert not any("Resuming" in line for line in lines)
    assert networks.files(again) == networks.files(first)


def test_the_history_of_a_small_set_counts_the_passes_that_it_really_took(tmp_path):
    notes = []
    watch = {"progress": lambda done, total, note: notes.append((done, note))}
    job = networks.train(
        "mlp", networks.digits(tmp_path / "stack", 16), tmp_path / "out", job=watch, epochs=1
    )
    # After the rehearsal, each step is a pass over all 16 images, and reports once.
    steps = sum(done > 1 and note.startswith("loss") for done, note in notes)
    assert json.loads((job.out / "history.json").read_bytes())["epoch"][-1] == pytest.approx(steps, abs=2)
    assert steps > 20


def test_the_images_are_let_go_without_waiting_for_the_garbage_collector(tmp_path, request):
    gc.collect()
    gc.disable()
    request.addfinalizer(gc.enable)
    networks.train("mlp", networks.digits(tmp_path / "stack", 16), tmp_path / "out")
    assert not any(type(each) is Batches for each in gc.get_objects())
