import os
import shutil

import pytest

from tests.changes.toy import project

__all__ = ["project"]

# These keep Chromium from calling home.
QUIET = """--disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync""".split()


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(20_000)
    return page


@pytest.fixture
def visit(tab):
    """Open a report. The test fails if the page logs an error or asks for anything but itself."""
    faults, requests, opened = [], [], set()
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: requests.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_report(folder, address=""):
        uri = (folder / "report.html").as_uri()
        opened.add(uri)
        tab.goto("about:blank")
        tab.goto(f"{uri}#{address}")
        return tab

    yield open_report
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []
    assert {url.partition("#")[0] for url in requests} <= opened
