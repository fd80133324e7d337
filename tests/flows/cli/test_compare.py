import pytest

from commands import parsed
from digitflow.tasks.store.folder import Store
from recorded import answers, record


@pytest.fixture
def compare(digitflow, tmp_path):
    store = Store(tmp_path)
    record(store, "short", answers(range(100), wrong=range(8)), settings={"seed": 0, "cnn.epochs": 1})
    record(store, "long", answers(range(120)), settings={"seed": 0, "cnn.epochs": 9})
    record(store, "twin", answers(range(100), wrong=range(1, 10)), settings={"seed": 0, "cnn.epochs": 1})
    record(store, "apart", answers(range(200, 300)))
    return lambda *arguments: digitflow("compare", *arguments, "--store", tmp_path)


def lines(process):
    assert process.returncode == 0, process.stderr
    return [" ".join(line.split()) for line in process.stdout.splitlines()]


def test_it_shows_the_settings_that_differ_and_a_real_gain(compare):
    shown = lines(compare("short", "long"))
    assert "cnn.epochs 1 9" in shown
    assert not any(line.startswith("seed") for line in shown)
    assert shown[-3].startswith("On the 100 images that both")
    assert shown[-1] == "cnn 92.00% 100.00% 0 8 0.0078 Run 2 is better"


def test_each_run_is_compared_with_the_first(compare):
    shown = lines(compare("short", "twin", "apart"))
    assert "cnn 92.00% 91.00% 2 1 1 could be chance" in shown
    assert shown[-1].startswith("Run 1 and Run 3 held out no image in common")


def test_json(compare):
    result = parsed(compare("short", "long", "--json"))
    assert result["settings"] == {"cnn.epochs": [1, 9]}
    [comparison] = result["comparisons"]
    assert (comparison["shared"], comparison["only_right"], comparison["significant"]) == (100, [0, 8], True)


def test_an_unknown_run_is_wrong_usage(compare):
    process = compare("short", "nothing")
    assert (process.returncode, "no run or name nothing" in process.stderr) == (2, True)
