import numpy as np
import pyarrow as pa
import pytest

import direct
import handwriting
import mnist
import sources
from digitflow.flows.results import Results
from digitflow.tasks.errors import DigitflowError

IMAGES, _ = sources.digits(6, start=1000)


@pytest.fixture(scope="module")
def classifier(finished):
    return Results.open(store=finished.store).model("pca")


def streamed(classifier, *paths):
    refusals = []
    return list(classifier.stream(paths, refusals.append)), refusals


PICTURES = {f"{row}.png": sources.encoded(image) for row, image in enumerate(IMAGES)}
FORMATS = {
    "test.csv": sources.csv(sources.kaggle_rows(IMAGES)),
    "train.csv.gz": sources.gzipped(sources.csv(sources.kaggle_rows(IMAGES, range(6)))),
    "images-idx3-ubyte": sources.idx(IMAGES),
    "unit.npz": sources.npz(images=IMAGES / 255),
    "lists.parquet": sources.parquet(pa.table({"pixels": IMAGES.reshape(6, -1).tolist()})),
    "pictures.zip": sources.zipped(PICTURES),
    "pictures.tgz": sources.tarred(PICTURES),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_model_the_same_images(classifier, tmp_path, name):
    found = classifier.predict(sources.write(tmp_path, {name: FORMATS[name]}) / name, as_is=True)
    assert np.allclose([each.seen[..., 0] for each in found], IMAGES / 255, atol=1e-6)
    assert len({each.source for each in found if name in each.source}) == 6


def test_each_bad_file_is_named_and_the_rest_go_on_in_order(classifier, tmp_path):
    bad = {
        "1-cut.png": PICTURES["1.png"][:90],
        "2-page.jpg": "<html>",
        "3-blank.png": sources.encoded(IMAGES[0] * 0),
        "4-empty.zip": b"PK\3\4",
    }
    folder = sources.write(tmp_path / "mixed", PICTURES | bad | {"README.md": "Digits", ".DS_Store": "x"})
    (tmp_path / "empty").mkdir()
    missing = ["empty", "absent.png", "absent.csv"]
    found, refusals = streamed(classifier, *(tmp_path / name for name in missing), folder)
    assert [each.source for each in found] == [str(folder / name) for name in PICTURES]
    assert len(refusals) == 7
    assert all(any(name in refusal for refusal in refusals) for name in [*bad, *missing])


def test_predict_raises_for_a_bad_file(classifier, tmp_path):
    with pytest.raises(DigitflowError, match=r"blank\.png is blank"):
        classifier.predict(sources.write(tmp_path, {"blank.png": sources.encoded(IMAGES[0] * 0)}))


def test_as_is_leaves_a_picture_as_it_is(classifier, tmp_path):
    sources.write(tmp_path, {"negative.png": sources.encoded(255 - IMAGES[1])})
    [usual], [raw] = classifier.predict(tmp_path), classifier.predict(tmp_path, as_is=True)
    assert (usual.adapted, raw.adapted) == (True, False)
    assert (usual.seen[0, 0, 0], raw.seen[0, 0, 0]) == (0, 1)


@pytest.mark.parametrize(
    ("images", "message"), [(IMAGES / 255, "must be count×1×28×28"), (IMAGES[:, None], "from 0 to 1")]
)
def test_an_array_of_the_wrong_shape_or_scale_is_refused(classifier, images, message):
    with pytest.raises(DigitflowError, match=message):
        classifier.probabilities(images)


@pytest.mark.parametrize("kind", ["resized colour pictures", "table"])
def test_the_scored_split_gives_the_evaluation_even_where_its_images_are_odd(tmp_path, kind):
    (train, known), (test, labels) = sources.digits(60), sources.digits(12, start=60)
    test[0], test[1] = 255 - test[0], np.roll(test[1], 6)
    if kind == "table":
        splits = {"train.csv": (train, known), "test.csv": (test, labels)}
        files = {name: sources.csv(sources.kaggle_rows(x / 127.5 - 1, y)) for name, (x, y) in splits.items()}
        scored, settings = "test.csv", {}
    else:
        train, test = (images[..., None] // np.array([1, 2, 4], np.uint8) for images in (train, test))
        files = sources.class_folders(train, known, "train/") | sources.class_folders(test, labels, "test/")
        scored, settings = "test", {"data.size": [20, 16]}
    source = sources.write(tmp_path / "source", files)
    run = direct.run(source, tmp_path / "store", settings, ["evaluate_pca"])
    results = Results.open(run["run"], tmp_path / "store")
    found = results.model("pca").predict(source / scored)
    assert [each.confidence for each in found] == results.predictions("pca")["confidence"].to_pylist()


@pytest.mark.slow
def test_the_cnn_reads_95_percent_of_synthetic_photos_and_drawings(tmp_path):
    run = direct.run("mnist", tmp_path / "store", until=["evaluate_cnn"])
    classifier = Results.open(run["run"], tmp_path / "store").model()
    rng, right = np.random.default_rng(0), []
    for make, digit, label in zip([*handwriting.KINDS.values()] * 10, *mnist.load("t10k"), strict=False):
        handwriting.as_image(make(digit, rng)).save(tmp_path / "picture.png", compress_level=0)
        found, _ = streamed(classifier, tmp_path / "picture.png")
        right.append([each.label for each in found] == [str(label)])
    assert np.mean(right) >= 0.95
