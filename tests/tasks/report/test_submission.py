from functools import partial

import pytest

import reports


def report_with(sample, folder):
    run = reports.run_stages(folder / "stages", partial(reports.kaggle, sample=sample), preset="quick")
    return run.report(folder / "report")


def lines(report):
    return (report / "submission.csv").read_bytes().decode().splitlines()


def test_with_no_sample_the_rows_count_from_one(stages, tmp_path):
    assert lines(stages("kaggle").report(tmp_path / "report")) == [
        "ImageId,Label",
        "1,0",
        "2,1",
        "3,1",
        "4,0",
    ]


@pytest.mark.parametrize(
    ("sample", "rows"),
    [
        (["3", "2", "4", "1"], ["3,1", "2,1", "4,0", "1,0"]),
        (["b7", "a2", "007", "c5"], ["b7,0", "a2,1", "007,1", "c5,0"]),
    ],
)
def test_the_header_ids_and_order_are_the_samples(sample, rows, tmp_path):
    assert lines(report_with(sample, tmp_path)) == ["id,digit", *rows]


def test_an_id_that_would_run_as_a_formula_is_escaped_and_reported(tmp_path):
    report = report_with(["=1+1", "b", "c", "d"], tmp_path)
    assert lines(report)[1] == "'=1+1,0"
    assert b"would run 1 cell of it as a formula" in (report / "report.html").read_bytes()


def test_only_kaggles_layout_gets_a_submission(stages, tmp_path):
    assert not (stages("awkward").report(tmp_path / "report") / "submission.csv").exists()
