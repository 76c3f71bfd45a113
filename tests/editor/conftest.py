from contextlib import ExitStack

import pytest

from tests.editor.driving import Editor, loans, settle, write_csv


@pytest.fixture
def data(tmp_path):
    return write_csv(tmp_path / "loans.csv", loans())


@pytest.fixture
def serve(tmp_path):
    """Start an editor, with the arguments of `plaintree.edit`."""
    pytest.importorskip("starlette")
    pytest.importorskip("uvicorn")
    from plaintree.api.edit_session import open_session
    from plaintree.editor.server import Server, listen

    with ExitStack() as running:

        def start(data, target=None, model=None, test=None, start="default", **options):
            output = tmp_path / options.pop("output", "edited.json")
            session = open_session(data, target, model, test, output, start, options)
            listener = running.enter_context(listen(0))
            return Editor(running.enter_context(Server(session, listener)), output)

        yield start


@pytest.fixture
def browse(browser):
    """Open a tab on an editor. The test fails on a script's error or a request to elsewhere."""
    context, troubles = browser.new_context(viewport={"width": 1366, "height": 768}), []

    def open_tab(editor):
        page = context.new_page()
        own = editor.address, "blob:", "data:"
        page.on("pageerror", lambda error: troubles.append(str(error)))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(own) or troubles.append(sent.url))
        page.goto(editor.address)
        settle(page)
        return page

    yield open_tab
    context.close()
    assert troubles == []
