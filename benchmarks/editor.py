"""The editor and the tree view, as a user waits for them: in headless Chromium."""

import itertools
import shutil
import statistics
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import plaintree as pt
from benchmarks import peers, tables
from benchmarks.fits import MILLION, SAME_TREE
from benchmarks.measure import THREADS, duration, header, measure, row

_REPEATS, _DRAG_STEPS = 5, 40
# Seconds from the start of an action until the page has drawn all that follows from it.
_TIMED = """async () => {
    const start = performance.now();
    await ACTION;
    await edits;
    while (byId("node").ariaBusy === "true") await new Promise((done) => setTimeout(done));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return (performance.now() - start) / 1000;
}"""
_WHERE = "{ version: server.version, node: 0, column: 0 }"
_ACTIONS = {
    "Click a node": "view.select(1)",
    "Open a column": f"nodePanel.open(document.querySelector('.candidate'), {_WHERE})",
    "One step of a dragged cut": f"server.ask('preview', {{ ...{_WHERE}, at: 'CUT' }})",
    "Move the root's cut": f"edit('split', {{ ...{_WHERE}, at: 'CUT' }})",
    "Set the cut-off": "edit('cutoff', { positive: 1, goal: 'sensitivity', percentage: '90' })",
    "Undo": "edit('undo')",
    "Redo": "edit('redo')",
    "Split": "edit('split', { node: 1, column: 4, at: 'CUT' })",
    "Collapse": "edit('collapse', { node: 1 })",
    "Let the learner grow half the rows": "edit('grow', { node: 1, leaves: '' })",
}


def editor(large=MILLION, usual=50_000):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver, tempfile.TemporaryDirectory() as folder:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        _root_candidates(page, tables.numeric(large), Path(folder, "large.json"))
        _actions(page, tables.numeric(usual), Path(folder, "usual.json"))
        _dragging(page, tables.numeric(usual, n_classes=10), Path(folder, "report.html"))


@contextmanager
def _editing(page, frame, output, start, test=None):
    from plaintree.api.edit_session import open_session
    from plaintree.editor.server import Server, listen

    options = {"threads": THREADS, "first_split": "x0"}  # The actions move the cut on x0.
    session = open_session(frame, None, None, test, output, start, options)
    with listen(0) as listener, Server(session, listener) as server:
        page.goto(server.address)
        page.wait_for_selector(".candidate", timeout=0)
        yield session


def _seconds(page, action):
    return page.evaluate(_TIMED.replace("ACTION", action))


def _root_candidates(page, frame, output):
    title = f"The editor: the root's candidates and their charts, {len(frame):,} x 20"
    header(title, "Work", "plaintree", "One LightGBM tree", "Share of it")
    theirs = measure(partial(peers.lightgbm, frame, 10, None)).seconds
    with _editing(page, frame, output, "leaf", test=0) as session:

        def click(sorts):
            session.candidates.cache_clear()
            if sorts:
                session._shaper._presorted.clear()
            return _seconds(page, "view.select(0)")

        for name, sorts in (("A click on the root", False), ("With the one sort at start", True)):
            ours = statistics.median(click(sorts) for _ in range(_REPEATS))
            row(name, duration(ours), duration(theirs), f"{ours / theirs:.2f}")


def _actions(page, frame, output):
    cuts, times = itertools.count(0.01, 0.01), {name: [] for name in _ACTIONS}
    with _editing(page, frame, output, "default") as session:
        leaves = session.model.n_leaves
        for _ in range(_REPEATS):
            for name, action in _ACTIONS.items():
                session.candidates.cache_clear()
                times[name].append(_seconds(page, action.replace("CUT", f"{next(cuts):.2f}")))
                assert not page.locator("#trouble").is_visible(), page.inner_text("#trouble")
            _seconds(page, "edit('start', { start: 'default' })")
    header(f"The editor: each action, {len(frame):,} x 20, {leaves} leaves", "Action", "Median")
    for name, seconds in times.items():
        row(name, duration(statistics.median(seconds)))


def _dragging(page, frame, path):
    """The page's own CPU time, as Chromium counts it."""
    tree = pt.fit(frame, **SAME_TREE)
    tree.report(path)
    page.goto(path.as_uri())
    meter = page.context.new_cdp_session(page)
    meter.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent():
        metrics = meter.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    header(f"Dragging an unfolded tree of {tree.n_nodes:,} nodes", "View", "CPU for a step")
    for name, button in (("Legible", "unfold-all"), ("Whole", "fit")):
        page.click(f"[data-action={button}]")
        page.mouse.move(850, 400)
        page.mouse.down()
        before = spent()
        for step in range(1, _DRAG_STEPS + 1):
            page.mouse.move(850 - 15 * step, 400 - 3 * step)
            page.evaluate("new Promise(requestAnimationFrame)")
        row(name, duration((spent() - before) / _DRAG_STEPS))
        page.mouse.up()
