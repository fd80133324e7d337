import pytest

from digitflow.tasks.errors import UsageError
from digitflow.tasks.urls import SECRET_VARIABLE, redact, reveal


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://data.example/a.tgz?X-Amz-Signature=abc", "https://data.example/a.tgz?***"),
        ("https://user:pass@data.example/a.tgz", "https://***@data.example/a.tgz"),
        ("https://token@data.example/a.tgz", "https://***@data.example/a.tgz"),
        ("s3://KEY:se/cret@bucket/prefix", "s3://***@bucket/prefix"),
        ("https://data.example:8080/me@home/a.tgz", "https://data.example:8080/me@home/a.tgz"),
        ("pictures/what?.png", "pictures/what?.png"),
    ],
)
def test_only_secrets_are_hidden(url, shown):
    assert redact(url) == shown
    assert redact(shown) == shown


def test_a_stored_url_is_completed_only_by_its_own_secret(monkeypatch):
    monkeypatch.setenv(SECRET_VARIABLE, "https://data.example/a.tgz?key=1")
    assert reveal("https://data.example/a.tgz?***") == "https://data.example/a.tgz?key=1"
    with pytest.raises(UsageError, match=SECRET_VARIABLE):
        reveal("https://other.example/a.tgz?***")
