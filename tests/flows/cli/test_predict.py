import csv

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image

import handwriting
import sources
from commands import parsed
from digitflow.flows.results import Results


@pytest.fixture
def picture(finished):
    return next((finished.source / "7").iterdir())


@pytest.mark.parametrize("model", ["means_l1", "means_l2", "pca", "mlp", "cnn"])
def test_the_scored_pictures_give_the_evaluation_exactly(digitflow, finished, model):
    origins = pq.read_table(
        f"{finished.result['stages']['stack']['dir']}/origins.parquet",
        filters=[("split", "=", finished.result["dataset"]["scored"])],
    )
    paths = [finished.source / name for name in origins.sort_by("index")["origin"].to_pylist()]
    found = parsed(digitflow("predict", *paths, "--store", finished.store, "--model", model, "--json"))
    evaluated = Results.open(store=finished.store).predictions(model).to_pylist()
    assert found == [
        {"source": str(path), "label": "357"[row["predicted"]], "confidence": row["confidence"]}
        | {"adapted": False}
        for path, row in zip(paths, evaluated, strict=True)
    ]


def test_a_photo_is_read_and_what_the_model_saw_is_saved(digitflow, finished, picture, tmp_path):
    photo = handwriting.KINDS["ruled paper"](np.asarray(Image.open(picture)), np.random.default_rng(0))
    handwriting.as_image(photo).save(tmp_path / "my 7.jpg")
    arguments = ("my 7.jpg", "--store", finished.store, "--save-seen", "seen")
    process = digitflow("predict", *arguments, cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": 1})
    assert (process.returncode, process.stdout[0], process.stdout[-9:]) == (0, "7", "my 7.jpg\n")
    assert finished.result["run"] in process.stderr
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert imported & {"torch", "prefect", "pandas", "matplotlib"} == {"torch"}
    seen = np.asarray(Image.open(tmp_path / "seen" / "00001-my-7-jpg.png"))
    assert (seen.shape, np.median(seen), seen.max()) == ((28, 28), 0, 255)


def test_a_bad_file_is_named_and_the_rest_are_written(digitflow, finished, picture, tmp_path):
    sources.write(tmp_path, {"torn.png": picture.read_bytes()[:60], "=7.png": picture.read_bytes()})
    arguments = ("torn.png", "=7.png", "--model", "pca", "--output", "out.csv", "--store", finished.store)
    process = digitflow("predict", *arguments, cwd=tmp_path)
    assert (process.returncode, process.stdout) == (1, "")
    assert "Cannot read torn.png" in process.stderr
    header, row = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (header, row[:2]) == (["source", "label", "confidence", "adapted"], ["'=7.png", "7"])


@pytest.mark.parametrize("given", ["test.csv", "."])
def test_the_output_never_replaces_an_input(digitflow, finished, tmp_path, given):
    table = sources.write(tmp_path, {"test.csv": "mine"}) / "test.csv"
    process = digitflow("predict", given, "--output", table, "--store", finished.store, cwd=tmp_path)
    assert (process.returncode, table.read_text()) == (2, "mine")


def test_the_output_may_replace_an_earlier_one_in_the_folder(digitflow, finished, picture, tmp_path):
    arguments = (".", "--model", "pca", "--output", "out.csv", "--store", finished.store)
    for count in (1, 2):
        sources.write(tmp_path, {f"{count}.png": picture.read_bytes()})
        assert digitflow("predict", *arguments, cwd=tmp_path).returncode == 0
        assert len((tmp_path / "out.csv").read_bytes().splitlines()) == 1 + count


def test_an_altered_model_is_refused(digitflow, copied, picture):
    weights = copied.store / "pictures" / "latest" / "models" / "pca" / "model.safetensors"
    content = bytearray(weights.read_bytes())
    content[-1] ^= 1
    weights.unlink()
    weights.write_bytes(content)
    process = digitflow("predict", picture, "--model", "pca", "--store", copied.store)
    assert (process.returncode, process.stdout) == (1, "")
    assert "model.safetensors has been altered" in process.stderr
