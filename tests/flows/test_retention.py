from datetime import timedelta
from pathlib import Path

import direct
import mnist
from commands import parsed
from digitflow.flows.retention import collect
from digitflow.flows.session import Session, Watcher
from digitflow.tasks.store.location import open_store


def entries(store, stage="*"):
    return {
        f"{path.parent.parent.name}/{path.parent.name}"
        for path in store.glob(f"_cache/{stage}/*/manifest.json")
    }


def addresses(result):
    return {stage["address"] for stage in result["stages"].values()}


def with_components(copied, count):
    return direct.run(copied.source, copied.store, {"pca.components": count}, ["pca"])


def test_gc_frees_all_but_latest_and_a_dry_run_frees_nothing(copied, finished, digitflow):
    extra = with_components(copied, 3)["stages"]["pca"]["address"]
    arguments = ("gc", "--store", copied.store, "--json")
    assert parsed(digitflow(*arguments))["entries"] == {}
    assert set(parsed(digitflow(*arguments, "--older-than", "0", "--dry-run"))["entries"]) == {extra}
    assert extra in entries(copied.store)
    assert parsed(digitflow(*arguments, "--older-than", "0"))["freed_bytes"] > 0
    assert entries(copied.store) == addresses(finished.result)
    assert direct.plan(finished.source, copied.store) == {}


def test_a_size_keeps_the_newest_runs(copied):
    old, new = (with_components(copied, count)["stages"]["pca"]["address"] for count in (3, 4))
    store = open_store(copied.store)
    total = collect(store, None, None, dry_run=True).kept_bytes
    assert set(collect(store, None, total - 1, dry_run=False).sizes) == {old}
    assert new in entries(copied.store)


def test_gc_never_deletes_a_file_that_it_did_not_write(copied):
    folder = Path(with_components(copied, 3)["stages"]["pca"]["dir"])
    cache = copied.store / "_cache"
    foreign = [
        folder / "notes.txt",
        cache / "pca/mine/model.json",
        cache / "pca/x.txt",
        copied.store / "x.txt",
    ]
    foreign.append(copied.store / "_work/checkpoints/my-notes/model.json")
    for path in foreign:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    collect(open_store(copied.store), timedelta(0), 0, dry_run=False)
    assert all(path.read_text() == "mine" for path in foreign)
    assert list(folder.iterdir()) == foreign[:1]


def test_gc_at_every_step_of_a_live_run_takes_nothing_from_it(finished, tmp_path):
    class Collector(Watcher):
        def began(self, label, outcome):
            assert not collect(open_store(tmp_path), timedelta(0), 0, dry_run=False).sizes

        ended = began

    result = direct.run(finished.source, tmp_path, until=["evaluate_pca"], watcher=Collector())
    assert (result["state"], entries(tmp_path)) == ("completed", addresses(result))


def test_nightly_runs_keep_bulk_data_for_the_last_few_and_results_for_all(copied, finished):
    nights = []
    for night in range(3):
        mnist.write_folders(copied.source, 1, start=90 + night)
        nights.append(direct.run(copied.source, copied.store, {"operate.keep_runs": 2}, ["evaluate_means"]))
    kept = [finished.result, *nights[1:]]  # The first run set no limit.
    assert entries(copied.store, "stack") == {each["stages"]["stack"]["address"] for each in kept}
    assert len(list(copied.store.glob("pictures/results/*/models/means/model.safetensors"))) == 4


def test_runs_that_outlast_their_time_limit_expire_too(tmp_path):
    for night in range(2):
        source = mnist.write_folders(tmp_path / "pictures", 1, start=night)
        session = Session(direct.settings(source, tmp_path / "store", {"operate.keep_runs": 1}))
        last = session.perform(session.pipeline, session.pipeline.stages[0], "download")
        session.stop("too long", "failed")
        session.finish()
    assert entries(tmp_path / "store") == {last.address}


def test_gc_refuses_a_folder_that_is_no_store(digitflow, tmp_path):
    process = digitflow("gc", "--store", tmp_path)
    assert (process.returncode, "not a digitflow store" in process.stderr) == (2, True)
