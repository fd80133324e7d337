from functools import cache

import pytest

import reports
from browser import chromium


@pytest.fixture(scope="session")
def stages(tmp_path_factory):
    """Gives the finished stages for one of the sources in `reports`."""

    @cache
    def run(source):
        return reports.run_stages(tmp_path_factory.mktemp(source), getattr(reports, source), preset="quick")

    return run


# Playwright keeps an event loop running in its thread, which other modules' tests must not find there.
@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def show(browser):
    """Opens a report with everything unfolded. The test fails if the page complains or fetches anything."""
    page, complaints, requests, opened = browser.new_page(), [], [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requests.append(request.url))

    def open_report(folder):
        opened.append((folder / "report.html").as_uri())
        page.goto(opened[-1])
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        return page

    yield open_report
    page.close()
    assert complaints == []
    assert [url for url in requests if not url.startswith("data:")] == opened
