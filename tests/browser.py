"""Fixtures that drive pages in headless Chromium or, with PLAINTREE_BROWSER=firefox, Firefox."""

import os
import shutil

import pytest

IS_FIREFOX = os.environ.get("PLAINTREE_BROWSER") == "firefox"
chromium_only = pytest.mark.skipif(IS_FIREFOX, reason="It emulates print or touch")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    names = ("firefox-esr", "firefox") if IS_FIREFOX else ("chromium", "chromium-browser")
    if (path := next(filter(None, map(shutil.which, names)), None)) is None:
        pytest.skip(f"{names[0]} is not installed")
    with playwright.sync_playwright() as driver:
        if IS_FIREFOX:  # This channel speaks WebDriver BiDi, so it needs no patched Firefox.
            launched = driver.firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            launched = driver.chromium.launch(executable_path=path)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Open a file. The test fails if the page logs an error, opens a dialog or asks for more."""
    troubles, pages = [], []

    def open_file(path, width=1400, height=900, **options):
        page = browser.new_page(viewport={"width": width, "height": height}, **options)
        pages.append(page)
        address = path.as_uri()
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(str(error)))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == address or troubles.append(request.url))
        page.goto(address)
        return page

    yield open_file
    for page in pages:
        page.close()
    assert troubles == []


@pytest.fixture
def open_report(visit, tmp_path):
    def open_it(tree, data=None, width=1400, has_touch=False, **options):
        tree.report(tmp_path / "report.html", data, **options)
        return visit(tmp_path / "report.html", width, has_touch=has_touch)

    return open_it
