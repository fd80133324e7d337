import json
import os
from pathlib import Path

import pytest

import direct
import mnist
from digitflow.flows.session import Watcher


def listed(source, store):
    stage = direct.run(source, store, until=["download"])["stages"]["download"]
    return stage, json.loads(Path(stage["dir"], "files.json").read_bytes())


def test_a_local_source_is_listed_and_not_copied(tmp_path):
    source = mnist.write_folders(tmp_path / "pictures", 6)
    (source / ".DS_Store").write_bytes(b"clutter")
    stage, files = listed(source, tmp_path / "store")
    assert set(files) == {path.relative_to(source).as_posix() for path in source.glob("*/*.png")}
    assert {path.name for path in Path(stage["dir"]).iterdir()} == {"files.json", "manifest.json"}


def test_a_store_inside_the_source_is_not_data(tmp_path):
    source = mnist.write_folders(tmp_path, 6)
    listed(source, source / "artifacts")
    stage, files = listed(source, source / "artifacts")
    assert (stage["state"], len(files)) == ("cached", 6)


def test_an_edit_that_keeps_size_and_time_is_noticed(tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("1,2\n")
    listed(table, tmp_path / "store")
    before = table.stat()
    table.write_text("1,3\n")
    os.utime(table, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert listed(table, tmp_path / "store")[0]["reason"] == "the source changed: table.csv edited"


def test_a_loop_of_links_ends(tmp_path):
    source = mnist.write_folders(tmp_path / "pictures", 6)
    (source / "3" / "again").symlink_to(source)
    assert len(listed(source, tmp_path / "store")[1]) == 6


def test_a_broken_link_is_named(tmp_path):
    source = mnist.write_folders(tmp_path / "pictures", 6)
    (source / "3" / "lost.png").symlink_to("nowhere.png")
    assert "lost.png is a link" in direct.run(source, tmp_path / "store", until=["download"])["error"]


@pytest.mark.parametrize("during", ["download", "read"])
def test_a_file_that_changes_during_a_stage_is_not_cached_under_its_old_key(tmp_path, during):
    source = mnist.write_folders(tmp_path / "pictures", 30)
    first, second, *_ = source.glob("3/*.png")

    class Meddler(Watcher):
        def began(self, label, outcome):
            if label == during:
                first.write_bytes(second.read_bytes())

    result = direct.run(source, tmp_path / "store", until=["read"], watcher=Meddler())
    assert f"{first.name} changed during the run" in result["stages"][during]["error"]
    assert not list(tmp_path.glob(f"store/_cache/{during}/*"))
