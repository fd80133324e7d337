import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from digitflow.tasks.report.branches import Result
from digitflow.tasks.report.verdict import judge


@pytest.fixture
def result(tmp_path):
    def make(name, wrong):
        predicted = np.isin(np.arange(100), wrong).astype(int)
        table = pa.table({"label": np.zeros(100, int), "predicted": predicted})
        pq.write_table(table, tmp_path / f"{name}.scored.parquet")
        return Result(name, name, tmp_path, {"accuracy": 1 - predicted.mean(), "count": 100}, name, 1.0)

    return make


def test_each_step_is_judged_on_the_same_images(result):
    # The last two steps differ by as much, but only one of them mends without breaking.
    wrong = {"a": range(30), "b": range(50), "c": range(44), "d": range(50, 88)}
    verdict = judge([result(name, list(images)) for name, images in wrong.items()])
    assert {name: step.outcome for name, step in verdict.steps.items()} == {
        "b": "loss",
        "c": "gain",
        "d": "unclear",
    }
    assert verdict.steps["c"].points == pytest.approx(6) == verdict.steps["d"].points
    assert verdict.best.name == "a"
    assert [lead.lower.name for lead in verdict.rivals] == ["d"]


def test_a_clear_lead_over_the_runner_up_does_not_settle_it(result):
    wrong = {"best": range(20), "second": range(26), "third": range(50, 78)}
    verdict = judge([result(name, list(images)) for name, images in wrong.items()])
    assert [(lead.lower.name, lead.outcome) for lead in verdict.leads] == [
        ("second", "gain"),
        ("third", "unclear"),
    ]


def test_a_tie_goes_to_the_simpler_model(result):
    assert judge([result("simple", [1]), result("grand", [2])]).best.name == "simple"


def test_one_model_has_no_lead(result):
    assert judge([result("only", [])]).leads == []
