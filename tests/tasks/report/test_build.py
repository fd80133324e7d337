import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from reports import AWKWARD_NAMES

SECTIONS = "verdict data model-means model-pca model-mlp model-cnn errors labels reproduce"

FAULTS = """() => {
    const where = (selector, test) => [...document.querySelectorAll(selector)].filter(test);
    const scrolls = each => each.closest('.sideways, .scroll, svg');
    return [
        ...where('body *', each => each.getBoundingClientRect().right > innerWidth && !scrolls(each)),
        ...where('h3, p, dd, td, small', each => each.clientWidth && each.scrollWidth > each.clientWidth + 1),
        ...where('img', each => !each.naturalWidth || !each.alt || each.width < 12),
        ...where('svg', each => !each.ariaLabel),
        ...where('figure', each => !each.querySelector('figcaption')?.innerText.trim()),
        ...where('a[href^="#"]', each => !document.getElementById(each.hash.slice(1))),
    ].map(each => each.outerHTML.slice(0, 200));
}"""


def assert_reads_well(page):
    for width in (360, 820, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(FAULTS) == [], f"at {width} pixels"


def sections(page):
    return " ".join(page.eval_on_selector_all("section", "all => all.map(each => each.id)"))


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("source", ["awkward", "kaggle", "many"])
def test_the_report_reads_well_on_a_phone_and_a_laptop(source, stages, show, tmp_path):
    page = show(stages(source).report(tmp_path / "report"))
    assert sections(page) == SECTIONS
    assert_reads_well(page)


def test_a_real_run_says_how_to_reproduce_it(finished, show):
    page = show(Path(finished.result["report"]).parent)
    assert sections(page) == SECTIONS
    assert "--preset quick" in page.inner_text(".command")
    assert {"digest", "torch", "cnn.epochs", "cnn"} <= set(page.locator("#reproduce dt").all_inner_texts())


def test_class_names_stay_text_and_one_with_no_scored_image_has_no_recall(stages, show, tmp_path):
    page = show(stages("awkward").report(tmp_path / "report"))
    table = page.locator(".scroll tbody").first.locator("tr").all_inner_texts()
    rows = {name: cells for name, *cells in (row.split("\t") for row in table)}
    assert sorted(rows) == sorted(AWKWARD_NAMES)
    assert (rows["never scored"][0], rows["never scored"][2]) == ("0", "–")
    assert page.locator("[onerror], i, script").count() == 0
    assert {"猫と犬", "שלום"} <= set(page.locator("#model-means dd").all_inner_texts())


def test_the_ladder_shows_what_was_measured(stages, show, tmp_path):
    run = stages("awkward")
    page = show(run.report(tmp_path / "report"))
    files = (run.root / f"evaluate_{model}" / "metrics.json" for model in ("means", "pca", "mlp", "cnn"))
    accuracies = [each["accuracy"] for file in files for each in json.loads(file.read_bytes()).values()]
    assert page.locator("#ladder td:first-of-type b").all_inner_texts() == [f"{a:.1%}" for a in accuracies]
    assert f"{max(accuracies):.1%}" in page.inner_text("#best")
    assert "Real gain" in page.inner_text("#ladder")


def test_twenty_images_crown_no_winner(stages, show, tmp_path):
    page = show(stages("kaggle").report(tmp_path / "report"))
    assert page.inner_text("#best .answer") == "Too close to call"
    assert page.locator("#ladder .unclear").count() == 4


def test_a_wrong_label_heads_the_suspects(stages, show, tmp_path):
    folder = stages("awkward").report(tmp_path / "report")
    first, *_ = rows = read_csv(folder / "suspect-labels.csv")
    assert (first["rank"], first["split"], first["index"]) == ("1", "test", "0")
    assert (first["label"], first["suggested_label"]) == ("'=1+1", AWKWARD_NAMES[7])
    assert first["origin"].endswith("x_test[0]")
    assert "never trained" not in {row["label"] for row in rows}
    probabilities = [float(row["label_probability"]) for row in rows if row["split"] == "test"]
    assert probabilities == sorted(probabilities)
    page = show(folder)
    assert page.locator("#labels .origin").first.inner_text() == first["origin"]
    counts = [sum(probability < limit for probability in probabilities) for limit in (0.5, 0.1)]
    assert "{} less likely than not, and strongly doubt {},".format(*counts) in page.inner_text("#labels")


def test_a_failed_branch_is_named_and_the_rest_are_reported(stages, show, tmp_path):
    folder = stages("kaggle").report(tmp_path / "report", {"train_cnn": "No <b>GPU</b> for caf\udce9"})
    page = show(folder)
    assert page.inner_text("#failed-train_cnn pre") == r"No <b>GPU</b> for caf\udce9"
    assert "Not scored: Convolutional network" in page.inner_text("#best")
    assert page.locator("#ladder tbody tr").count() == 4
    assert page.locator("#model-cnn img").count() == 0 < page.locator("#model-mlp img").count()
    assert "There is no submission.csv" in page.inner_text("#submission")
    assert not (folder / "submission.csv").exists()
    assert_reads_well(page)


@pytest.mark.parametrize(
    ("failed", "sound", "expected"),
    [
        (["read"], "Not known", "verdict reproduce"),
        (["validate"], "No", "verdict reproduce"),
        (["stack"], "Not usable yet", "verdict data reproduce"),
        (["means", "pca", "train_mlp", "evaluate_cnn"], "Yes", SECTIONS.replace(" errors labels", "")),
        (["render_pca"], "Yes", SECTIONS),
    ],
)
def test_any_failure_leaves_a_report(failed, sound, expected, stages, show, tmp_path):
    page = show(stages("kaggle").report(tmp_path / "report", dict.fromkeys(failed, "It broke.")))
    assert page.inner_text("#soundness .answer").partition(",")[0] == sound
    assert page.locator("#verdict .failure code").all_inner_texts() == failed
    assert sections(page) == expected
    assert_reads_well(page)


def test_another_model_needs_no_change_to_the_report(stages, show, tmp_path):
    run, root = stages("kaggle"), tmp_path / "stages"
    shutil.copytree(run.root, root)
    (root / "render_pca").rename(root / "render_knn")
    evaluation = (root / "evaluate_pca").rename(root / "evaluate_knn")
    metrics = json.loads((evaluation / "metrics.json").read_bytes())
    (evaluation / "metrics.json").write_text(json.dumps({"knn": metrics["pca"]}))
    for table in list(evaluation.glob("pca.*")):
        table.rename(table.with_name(table.name.replace("pca", "knn")))
    facts = {name.replace("pca", "knn"): each for name, each in run.facts.items()} | {"knn": {}}
    models = [{"name": name, "title": name.title(), "fit": name} for name in ("means", "knn")]
    page = show(replace(run, root=root, facts=facts).report(tmp_path / "report", models=models))
    assert page.locator("#ladder tbody th").all_inner_texts() == ["Means (L1)", "Means (L2)", "Knn"]
    assert page.locator("#model-knn figure").count() == 4


def test_the_same_inputs_give_the_same_bytes(stages, tmp_path):
    run = stages("kaggle")
    for name in ("render_means", "render_pca", "render_mlp", "render_cnn"):
        run.compute(name, tmp_path / name)
        assert _files(tmp_path / name) == _files(run.root / name)
    assert _files(run.report(tmp_path / "one")) == _files(run.report(tmp_path / "two"))


def _files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
