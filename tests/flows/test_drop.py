import pytest

from digitflow.flows.drop import significant_drop
from digitflow.tasks.store.folder import Store
from recorded import answers, record


@pytest.fixture
def judge(tmp_path):
    def judge(before, now):
        store = Store(tmp_path)
        standing, run = record(store, "old", before), record(store, "new", now, state="running")
        return significant_drop(store, standing, run, "cnn")

    return judge


def test_a_drop_on_the_same_images_is_named(judge):
    objection = judge(answers(range(100)), answers(range(100), wrong=range(8)))
    assert objection == (
        "gate.no_drop failed: cnn scored 92.00% and latest (run old) 100.00% "
        "on the 100 images that both held out (p = 0.0078)"
    )


def test_a_drop_that_could_be_chance_passes(judge):
    assert judge(answers(range(100)), answers(range(100), wrong=range(5))) is None


def test_a_gain_passes(judge):
    assert judge(answers(range(100), wrong=range(30)), answers(range(100))) is None


def test_harder_new_images_are_no_drop(judge):
    assert judge(answers(range(100)), answers(range(300), wrong=range(100, 300))) is None


def test_with_no_images_in_common_the_intervals_decide(judge):
    assert "different images" in judge(answers(range(100)), answers(range(100, 200), wrong=range(100, 150)))
    assert judge(answers(range(100)), answers(range(100, 200), wrong=range(100, 103))) is None
