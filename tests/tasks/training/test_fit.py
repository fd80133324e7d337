import json

import numpy as np
import pytest
import torch

import mnist
import networks
import stacked
from digitflow.tasks.calibration import softmax
from digitflow.tasks.errors import DigitflowError
from digitflow.tasks.training.fit import hold_out

each_model = pytest.mark.parametrize("model", networks.MODELS)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    return networks.digits(tmp_path_factory.mktemp("fit") / "stack", 2000)


def patterns(count, shape, classes):
    """Noisy copies of one random picture a class."""
    rng, labels = np.random.default_rng(0), np.arange(count) % classes
    ideals = rng.integers(0, 200, (classes, *shape), dtype=np.uint8)
    return ideals[labels] + rng.integers(0, 40, (count, *shape), dtype=np.uint8), labels


@each_model
def test_the_seed_alone_decides_the_bytes(model, stack, tmp_path):
    def trained(name, seed):
        torch.rand(1)
        return networks.files(networks.train(model, stack, tmp_path / name, seed=seed, epochs=0.1, augment=1))

    first = trained("first", 0)
    assert trained("again", 0) == first
    assert trained("other", 1)["model.safetensors"] != first["model.safetensors"]


def test_torch_is_left_as_it_was_found(stack, tmp_path):
    def found():
        return torch.get_rng_state().tolist(), torch.get_num_threads(), torch.backends.cudnn.deterministic

    before = found()
    with torch.no_grad():
        networks.accuracy("cnn", networks.train("cnn", stack, tmp_path / "out", epochs=0.01))
        assert not torch.is_grad_enabled()
    assert found() == before


@each_model
@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_it_learns_and_knows_how_often_it_is_right(model, precision, stack, tmp_path):
    job = networks.train(model, stack, tmp_path / "out", precision=precision)
    accuracy = networks.accuracy(model, job)
    assert accuracy > 0.92
    confidence = softmax(networks.logits(model, job, mnist.load()[0][-1000:])).max(1).mean()
    assert confidence == pytest.approx(accuracy, abs=0.05)
    assert (job.facts["device"], job.facts["threads"]) == ("cpu", 1)
    assert precision in ("auto", job.facts["precision"])


def test_history_and_progress_run_from_start_to_end(stack, tmp_path):
    shares = []
    watch = {"progress": lambda done, total, _: shares.append(done / total)}
    job = networks.train("mlp", stack, tmp_path / "out", job=watch, epochs=2, batch_size=16, lr=0.02)
    assert shares == sorted(shares) and shares[-1] == 1
    history = json.loads((job.out / "history.json").read_bytes())
    assert history["epoch"][0] == 0 and history["epoch"][-1] == pytest.approx(2, abs=0.05)
    assert history["loss"][-1] < history["loss"][0] / 4
    assert history["accuracy"][0] < 0.3 < 0.9 < history["accuracy"][-1]


@each_model
@pytest.mark.parametrize(
    ("count", "shape", "classes"),
    [(2, (28, 28, 1), 2), (17, (1, 1, 3), 2), (20, (8, 8, 1), 4), (20, (5, 130, 3), 2), (33, (64, 64, 3), 3)],
)
def test_any_shape_and_a_handful_of_images(model, count, shape, classes, tmp_path):
    images, labels = patterns(count, shape, classes)
    job = networks.train(model, stacked.write(tmp_path / "stack", train=(images, labels)), tmp_path / "out")
    assert networks.accuracy(model, job, images, labels) == 1


@each_model
def test_a_thousand_classes(model, tmp_path):
    images, labels = patterns(6000, (8, 8, 1), 1000)
    stack = stacked.write(tmp_path / "stack", train=(images[:5000], labels[:5000]))
    job = networks.train(model, stack, tmp_path / "out")
    assert networks.accuracy(model, job, images[5000:], labels[5000:]) > 0.9


def test_the_scale_of_the_pixels_does_not_matter(tmp_path):
    images, labels = mnist.load()
    images = images.astype(np.float32) * 257 - 30_000
    stack = stacked.write(
        tmp_path / "stack", pixel_range=(-30_000, 35_535), train=(images[:2000], labels[:2000])
    )
    job = networks.train("mlp", stack, tmp_path / "out", augment=0.5)
    assert networks.accuracy("mlp", job, images[-1000:], labels[-1000:]) > 0.92


def test_labels_that_cannot_be_learnt_give_an_unsure_model_and_no_error(tmp_path):
    images, labels = mnist.load()[0], np.random.default_rng(0).integers(0, 2, 2000)
    stack = stacked.write(tmp_path / "stack", train=(images[:2000], labels))
    job = networks.train("mlp", stack, tmp_path / "out")
    assert softmax(networks.logits("mlp", job, images[-500:])).max(1).mean() < 0.65


@each_model
@pytest.mark.parametrize(("optimizer", "lr"), [("muon", 1000), ("sgd", 1e30), ("adam", 100)])
def test_divergence_names_the_rate_and_leaves_no_model_or_checkpoint(model, optimizer, lr, stack, tmp_path):
    checkpoints = tmp_path / "checkpoints"
    checkpoints.mkdir()
    (checkpoints / "training-0.npz").touch()
    with pytest.raises(DigitflowError, match=rf"(?s)diverged.*--set {model}\.lr="):
        networks.train(
            model, stack, tmp_path / "out", job={"checkpoints": checkpoints}, optimizer=optimizer, lr=lr
        )
    assert not any(checkpoints.iterdir()) and not any((tmp_path / "out").glob("model.*"))


def test_calibration_takes_a_share_of_each_class_but_never_its_only_image():
    labels = np.repeat([0, 1, 2], [3000, 999, 1])
    assert np.bincount(labels[hold_out(labels, 0)], minlength=3).tolist() == [150, 50, 0]
    assert not len(hold_out(np.arange(8), 0))
    assert len(hold_out(np.arange(100_000) % 10, 0)) == 1000
