"""An editor of our own on loopback, and the ways in which tests work it."""

import http.client
import json
import runpy
from urllib.parse import urlsplit

import numpy as np

import plaintree as pt

_SETTLED = """async () => {
    await edits;
    return byId("node").dataset.shows === `${server.version}:${view.selected}`;
}"""


def loans(n_rows=400):
    """A rare class whose risk follows `score` and `town`. `age` has blanks."""
    chance = np.random.default_rng(1)
    score = chance.integers(300, 800, n_rows)
    town = chance.choice(["Ayr", "Bath", "Cork", "Derby"], n_rows)
    age = np.where(chance.random(n_rows) < 0.1, np.nan, chance.uniform(18, 80, n_rows).round(1))
    risk = 0.02 + 0.45 * (score < 420) + 0.2 * (town == "Cork")
    outcome = np.where(chance.random(n_rows) < risk, "bad", "good")
    return {"score": score, "town": town, "age": age, "outcome": outcome}


def write_csv(path, columns):
    lines = [columns, *zip(*columns.values(), strict=True)]
    cells = (("" if cell != cell else str(cell) for cell in line) for line in lines)
    path.write_text("\n".join(map(",".join, cells)) + "\n", "utf-8")
    return path


def saved_text(tree, folder):
    tree.save(folder / "compared.json")
    return (folder / "compared.json").read_text("utf-8")


class Editor:
    """A running server, asked as the page asks it."""

    def __init__(self, server, output):
        self.server, self.output, self.address = server, output, server.address

    @property
    def tree(self):
        return pt.load(self.output)

    def request(self, method, path, body=None, headers=None):
        """`path` is under the token, unless it starts with a slash."""
        address = urlsplit(self.address)
        connection = http.client.HTTPConnection(address.hostname, address.port)
        try:
            whole = path if path.startswith("/") else address.path + path
            connection.request(method, whole, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def ask(self, name, status=200, **values):
        body = json.dumps({"version": self.server.session.history.version} | values)
        found, content = self.request("POST", name, body)
        assert found == status, content
        return json.loads(content)

    def edit(self, action, status=200, **values):
        return self.ask("edit", status, action=action, **values)

    def assert_script_rebuilds(self, script=None, **variables):
        folder = self.output.parent
        if script is None:
            script = folder / "rebuild.py"
            script.write_bytes(self.request("GET", "take/rebuild.py")[1])
        made = runpy.run_path(str(script), variables)
        assert saved_text(made["tree"], folder) == self.output.read_text("utf-8")
        return made


def settle(page):
    """Wait until the page shows the outcome of every edit that it has sent."""
    page.wait_for_function("() => view !== null")
    while not page.evaluate(_SETTLED):
        page.wait_for_timeout(10)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def choose_node(page, node):
    page.click(f".node[data-node='{node}'] > text >> nth=0")
    settle(page)


def open_column(page, name):
    page.click(f"#candidates [data-name='{name}'] .candidate")
    page.wait_for_selector(f"[data-name='{name}'] .bench")


def table_cells(page, selector):
    return page.locator(f"{selector} tbody tr").evaluate_all(
        "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
    )


def tab_to(page, selector, key="Tab"):
    """Press Tab until such an element has the focus."""
    for _ in range(60):
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return
        page.keyboard.press(key)
    raise AssertionError(f"The keyboard does not reach {selector}.")
