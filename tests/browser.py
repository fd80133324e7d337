"""Headless Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("Chromium is not on the path")
    with sync_playwright() as playwright:
        arguments = [*QUIET, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=path, args=arguments)


@contextmanager
def open_page(origin):
    """A page that may ask only this origin for anything."""
    with chromium() as browser:
        page, foreign = browser.new_page(viewport={"width": 1400, "height": 1000}), []
        page.set_default_timeout(90_000)
        page.route(
            lambda url: not url.startswith(origin),
            lambda route: (foreign.append(route.request.url), route.abort()),
        )
        yield page
        assert not foreign
