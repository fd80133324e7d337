"""Fetching over HTTP(S)."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from email.message import Message
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import unquote

import httpx

from ..errors import DigitflowError, TransientError
from ..job import Progress
from ..urls import redact
from .catalogue import Link
from .checksum import verify

PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}
WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|script|meta|\?xml|!--)", re.IGNORECASE)


def survey(url: str, timeout: float) -> tuple[list[str] | None, str]:
    """The server's version of the file, if it can be trusted, and the URL less any credentials."""
    with _get(url, timeout) as response:  # Not HEAD, which a signed URL refuses.
        return _version(response), str(httpx.URL(url).copy_with(userinfo=b""))


def fetch(link: Link, folder: Path, version: list[str] | None, timeout: float, progress: Progress) -> None:
    shown = redact(link.url)
    with _get(link.url, timeout) as response:
        if version and _version(response) != version:
            raise TransientError(f"{shown} changed while it was being fetched.")
        path = folder / _file_name(link.url, response)
        total = int(response.headers.get("content-length", 0))
        # Some servers call a .gz file's own compression an encoding. Its checksum is of the file as stored.
        blocks = response.iter_raw() if path.suffix in (".gz", ".tgz") else response.iter_bytes()
        with path.open("wb") as file:
            for block in blocks:
                file.write(block)
                done = response.num_bytes_downloaded
                progress(done, total, f"{path.name}, {done / 1e6:.1f} MB")
    with path.open("rb") as file:
        start = file.read(1024)
    if not start or WEB_PAGE.match(start):
        raise DigitflowError(
            f"{shown} gave {'a web page' if start else 'an empty file'} in place of data. "
            "Use the direct link to the file; if it needs a login, download it and give its path."
        )
    verify(path, link, shown)


@contextmanager
def _get(url: str, timeout: float) -> Iterator[httpx.Response]:
    shown, thread = redact(url), threading.get_ident()

    def from_other_threads(record: logging.LogRecord) -> bool:
        return record.thread != thread

    log = logging.getLogger("httpx")  # It logs whole URLs.
    log.addFilter(from_other_threads)
    try:
        headers = {"Accept-Encoding": "identity"}
        with httpx.stream("GET", url, headers=headers, timeout=timeout, follow_redirects=True) as response:
            if response.status_code != httpx.codes.OK:
                kind = TransientError if response.status_code in PASSING_STATUSES else DigitflowError
                raise kind(f"{shown} answered {response.status_code} {response.reason_phrase}.")
            yield response
    except httpx.TimeoutException:
        raise TransientError(f"{shown} was silent for {timeout:g} s (download.timeout).") from None
    except (httpx.NetworkError, httpx.RemoteProtocolError, httpx.ProxyError) as error:
        kind = DigitflowError if "CERTIFICATE" in str(error) else TransientError
        raise kind(f"The connection to {shown} failed: {error}") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise DigitflowError(f"Cannot fetch {shown}: {type(error).__name__}.") from None
    finally:
        log.removeFilter(from_other_threads)


def _version(response: httpx.Response) -> list[str] | None:
    """Headers that are sure to differ once the file does, by RFC 9110's rules for strong validators."""
    headers = response.headers
    if "content-length" not in headers and "chunked" not in headers.get("transfer-encoding", ""):
        return None  # A body that was cut off would pass for a whole one.
    etag, modified = headers.get("etag", ""), headers.get("last-modified", "")
    try:
        settled = parsedate_to_datetime(headers["date"]) - parsedate_to_datetime(modified) > timedelta(
            seconds=1
        )
    except (KeyError, ValueError, TypeError):
        settled = False
    strong = etag and not etag.startswith("W/")
    return [etag, modified, headers.get("content-length", "")] if strong or settled else None


def _file_name(url: str, response: httpx.Response) -> str:
    disposition = Message()
    disposition["content-disposition"] = response.headers.get("content-disposition", "")
    name = disposition.get_filename() or unquote(httpx.URL(url).path)
    return re.sub(r"[^\w.-]", "_", re.split(r"[/\\]", name)[-1])[-100:].strip(".") or "download"
