import hashlib
import json
import shutil
from pathlib import Path

import pytest

import direct
import mnist
import web
from commands import parsed
from digitflow.tasks.download import catalogue
from digitflow.tasks.download.catalogue import Link, Listing


def packed(folder, count, kind="gztar"):
    pictures = mnist.write_folders(folder / f"pictures{count}", count)
    return Path(shutil.make_archive(pictures, kind, pictures)).read_bytes()


@pytest.fixture
def site(tmp_path):
    with web.serve(packed(tmp_path, 30)) as site:
        yield site


@pytest.fixture
def fetch(site, tmp_path):
    def fetch(values=None, path="/digits.tgz"):
        return direct.run(site.url + path, tmp_path / "store", values, ["download"])["stages"]["download"]

    return fetch


def content(stage):
    (file,) = Path(stage["dir"], "files").iterdir()
    return file.read_bytes()


def entries(tmp_path):
    return list((tmp_path / "store").glob("_cache/*/*"))


def test_prefect_retries_a_503_and_a_cut_off_body(site, digitflow, tmp_path):
    site.faults = [503, None, "cut"]  # An attempt asks for the file's version, and then for the file.
    result = parsed(digitflow("run", f"{site.url}/digits.tgz", "--until", "download", "--json", cwd=tmp_path))
    assert content(result["stages"]["download"]) == site.body
    assert len(site.requests) == 5


def test_a_lasting_fault_is_not_retried(site, digitflow, tmp_path):
    site.faults = [404] * 9
    process = digitflow("run", f"{site.url}/digits.tgz", "--until", "download", "--json", cwd=tmp_path)
    assert "404" in parsed(process, 1)["stages"]["download"]["error"]
    assert len(site.requests) == 2  # One for the plan, and one for the only attempt.


@pytest.mark.parametrize(
    ("faults", "cause"),
    [([None, "cut"], "connection"), ([None, 503], "503"), (["silent"], "silent for 0.2 s")],
)
def test_a_failed_transfer_caches_nothing(site, fetch, tmp_path, faults, cause):
    site.faults = faults
    assert cause in fetch({"download.timeout": 0.2})["error"]
    assert not entries(tmp_path)
    assert content(fetch()) == site.body


@pytest.mark.parametrize(("body", "cause"), [(b"\n<!DOCTYPE html><p>Sign in", "a web page"), (b"", "empty")])
def test_something_else_in_place_of_the_archive_is_refused(site, fetch, tmp_path, body, cause):
    site.body = body
    assert cause in fetch()["error"]
    assert not entries(tmp_path)


def test_a_wrong_checksum_names_both_values(site, fetch, tmp_path):
    error = fetch({"download.checksum": "md5:" + "0" * 32})["error"]
    assert "0" * 32 in error
    assert hashlib.md5(site.body).hexdigest() in error
    assert not entries(tmp_path)


def test_a_pinned_file_is_fetched_once(site, fetch):
    pinned = {"download.checksum": f"sha256:{hashlib.sha256(site.body).hexdigest()}"}
    assert [fetch(pinned)["state"], fetch(pinned)["state"]] == ["computed", "cached"]
    assert len(site.requests) == 1


@pytest.mark.parametrize("etags", [True, False])
def test_a_file_that_changed_on_the_server_is_fetched_again(site, fetch, tmp_path, etags):
    site.etags = etags
    fetch()
    assert fetch()["state"] == ("cached" if etags else "computed")
    site.body = packed(tmp_path, 31)
    assert content(fetch()) == site.body


def test_a_zip_from_a_url_reaches_the_data_set(site, tmp_path):
    site.body = packed(tmp_path, 40, "zip")
    result = direct.run(f"{site.url}/digits.zip", tmp_path / "store", until=["stack"])
    assert sum(result["dataset"]["counts"].values()) == 40


def test_a_catalogue_checksum_may_cover_only_the_start(site, tmp_path, monkeypatch):
    start = f"md5:{hashlib.md5(site.body[:100]).hexdigest()}"
    link = Link(f"{site.url}/digits.tgz", start, len(site.body), hashed_bytes=100)
    monkeypatch.setitem(catalogue.CATALOGUE, "local", Listing("credit", (link,)))
    whole, site.body = site.body, site.body[:-1]
    assert "does not match" in direct.run("local", tmp_path / "store", until=["download"])["error"]
    site.body = whole
    assert direct.run("local", tmp_path / "store", until=["download"])["state"] == "completed"


def test_a_signed_url_is_used_and_stored_nowhere(site, fetch, tmp_path):
    stage = fetch(path="/digits.tgz?signature=hush-hush")
    assert site.requests[-1].endswith("?signature=hush-hush")
    site.faults = [403]
    assert "hush" not in json.dumps([stage, fetch(path="/digits.tgz?signature=hush-hush")])
    assert not [
        path for path in tmp_path.glob("store/**/*") if path.is_file() and b"hush" in path.read_bytes()
    ]
