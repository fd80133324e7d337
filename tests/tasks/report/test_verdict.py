import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from digitflow.tasks.report.branches import Result
from digitflow.tasks.report.page import duration, p_value, percent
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
    assert (verdict.best.name, verdict.lead.lower.name, verdict.lead.outcome) == ("a", "d", "unclear")


def test_a_tie_goes_to_the_simpler_model(result):
    assert judge([result("simple", [1]), result("grand", [2])]).best.name == "simple"


def test_one_model_has_no_lead(result):
    assert judge([result("only", [])]).lead is None


def test_rounding_never_changes_the_meaning():
    assert [percent(share, 1) for share in (0, 1e-5, 0.5, 0.99999, 1, None)] == [
        *("0.0%", "<0.1%", "50.0%", ">99.9%", "100.0%", "–")
    ]
    assert [p_value(p) for p in (0.0, 0.0499, 1.0)] == ["p < 0.001", "p = 0.049", "p = 1"]
    assert [duration(seconds) for seconds in (0.042, 12.34, 600)] == ["0.04 s", "12.3 s", "10.0 min"]
