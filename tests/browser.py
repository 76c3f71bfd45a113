"""Fixtures that drive pages in headless Chromium."""

import shutil

import pytest


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    """Open a file. The test fails if the page logs an error, opens a dialog or asks for more."""
    troubles, pages = [], []

    def open_file(path, width=1400, height=900, **options):
        page = chromium.new_page(viewport={"width": width, "height": height}, **options)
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
