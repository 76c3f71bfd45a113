"""The editor's guards, its file and its command."""

import signal
import subprocess
import sys
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

import plaintree as pt
from plaintree.cli import main
from tests.editor.driving import Editor, loans

pytestmark = pytest.mark.filterwarnings("ignore::plaintree.errors.PlaintreeWarning")

COLLAPSE = '{"version": 0, "action": "collapse", "node": 0}'


def collapse_and_finish(address):
    editor = Editor(SimpleNamespace(address=address), None)
    editor.request("POST", "edit", COLLAPSE)
    editor.request("POST", "finish", "{}")


def test_requests_without_the_token_or_from_elsewhere_are_refused(serve, data):
    editor = serve(data)
    address, before = urlsplit(editor.address), editor.output.read_bytes()
    assert address.hostname == "127.0.0.1" and len(address.path) > 30
    requests = [("GET", "", None), ("GET", "take/model.json", None), ("POST", "edit", COLLAPSE)]
    strangers = [
        {"Host": "example.test"},
        {"Host": f"example.test:{address.port}"},
        {"Origin": "http://example.test"},
        {"Origin": f"http://127.0.0.1:{address.port + 1}"},
        {"Origin": "null"},
    ]
    for method, path, body in requests:
        for prefix in ("/", "/wrong/", address.path[:-2] + "/"):
            assert editor.request(method, prefix + path, body)[0] == 403
        for headers in strangers:
            assert editor.request(method, path, body, headers)[0] == 403
    assert editor.output.read_bytes() == before
    assert (
        editor.request("POST", "edit", COLLAPSE, {"Origin": f"http://{address.netloc}"})[0] == 200
    )


def test_a_malformed_request_gets_a_message_and_changes_nothing(serve, data):
    editor = serve(data)
    for body in ("", "[1]", '{"version": 0}', COLLAPSE.replace("0}", "999}")):
        assert editor.request("POST", "edit", body)[0] == 422
    editor.edit("split", 422, node=0, column=1, at=[0])
    editor.edit("start", 422, start="saved")
    assert editor.request("GET", "take/other.txt")[0] == 422
    assert editor.ask("state")["version"] == 0


def test_it_writes_only_its_output(serve, data, tmp_path):
    editor = serve(data)
    editor.edit("collapse", node=0)
    for name in ("tree.svg", "report.html", "tree.sql", "rebuild.py"):
        assert editor.request("GET", f"take/{name}")[0] == 200
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edited.json", "loans.csv"]


def test_an_edit_that_cannot_be_saved_is_not_made(serve, data):
    editor = serve(data)
    editor.output.write_text("another program's work")
    assert "Another program" in editor.edit("collapse", 422, node=0)["problem"]
    assert editor.output.read_text() == "another program's work"
    assert editor.ask("state")["undo"] is None
    editor.output.unlink()
    editor.edit("collapse", node=0)
    assert editor.tree.n_nodes == 1


def test_the_same_command_goes_on_from_its_output_with_the_same_rows_held_out(serve, data):
    first = serve(data, start="leaf")
    first.edit("split", node=0, column=0, at="444")
    before = first.output.read_bytes()
    second = serve(data, start="leaf")
    assert second.output.read_bytes() == before
    assert second.ask("segments") == first.ask("segments")
    second.edit("split", node=2, column=2, at="40")
    second.assert_script_rebuilds()


@pytest.mark.parametrize(
    "option",
    [
        {"ignore": "score"},
        {"features": ["score", "age"]},
        {"categorical": "score"},
        {"ordered": {"town": ["Ayr", "Bath", "Cork", "Derby"]}},
        {"positive": "good"},
        {"class_weight": {"bad": 3}},
        {"costs": {("bad", "good"): 5}},
        {"monotone": {"score": -1}},
        {"algorithm": "id3"},
    ],
    ids=lambda option: next(iter(option)),
)
def test_going_on_takes_the_same_options_again_but_refuses_new_ones(serve, data, option):
    for _ in range(2):
        serve(data, output="with.json", **option)
    serve(data)
    with pytest.raises(pt.PlaintreeError, match=r"cannot take it now|id3 cannot grow"):
        serve(data, **option)


def test_a_column_of_a_given_model_cannot_be_ignored(serve, data):
    with pytest.raises(pt.PlaintreeError, match=r"value of ignore.*leave out model"):
        serve(data, model=pt.fit(data), ignore="score")


def test_the_training_rows_are_refused_as_test_rows(serve, data, tmp_path):
    with pytest.raises(pt.PlaintreeError, match="very rows"):
        serve(data, test=data)
    assert not (tmp_path / "edited.json").exists()


def test_a_cut_may_be_typed_as_the_column_was_written(serve, tmp_path):
    rows = (f"{1000.5 * n},{n % 28 + 1}/02/2024,{n > 20}" for n in range(40))
    (path := tmp_path / "pay.csv").write_text("\n".join(["pay,day,high", *rows]))
    editor = serve(path, start="leaf", test=0)
    assert editor.ask("preview", node=0, column=0, at="30,000")["summary"] == "<= 30000"
    assert editor.ask("preview", node=0, column=1, at="03/02/2024")["summary"] == "<= 2024-02-03"


def test_a_point_in_a_typed_cut_parts_thousands_beside_decimal_commas(serve, tmp_path):
    rows = (f"{n}.556,30;{n > 20}" for n in range(1, 40))
    (path := tmp_path / "pay.csv").write_text("\n".join(["pay;high", *rows]))
    editor = serve(path, start="leaf", test=0)
    for typed in ("12.500", "12.500,00", "12500"):
        assert editor.ask("preview", node=0, column=0, at=typed)["summary"] == "<= 12500"


def test_a_c45_tree_shows_the_gain_ratio_that_it_chooses_by(serve):
    editor = serve("example:play-tennis", algorithm="c45", start="leaf")
    assert editor.ask("node", node=0)["candidates"][0]["summary"].startswith("gain ratio 0.156")
    editor.edit("grow", node=0, leaves="")
    assert "choose one" not in editor.edit("grow", 422, node=4, leaves="")["problem"]


def test_an_output_that_holds_something_else_is_left_alone(serve, data, tmp_path):
    (tmp_path / "notes.json").write_text("{}")
    pt.fit(data, max_depth=0).save(tmp_path / "edited.json")
    pt.fit(loans(250)).save(tmp_path / "other.json")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for options, message in (
        ({"output": "notes.json"}, "left alone"),
        ({"output": "loans.csv"}, "also an input"),
        ({"model": pt.fit(data)}, "holds another tree"),
        ({"output": "other.json"}, "fitted on other rows"),
    ):
        with pytest.raises(pt.PlaintreeError, match=message):
            serve(data, **options)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_rows_that_a_saved_tree_has_seen_are_not_called_held_out(serve, data):
    state = serve(data, model=pt.fit(data, algorithm="c45")).ask("state")
    assert [row["name"] for row in state["headline"]["rows"]] == ["Training"]
    assert "fitted on them all" in state["saved"]


def test_a_saved_tree_takes_its_counts_from_other_rows(serve, data):
    editor = serve(data, model=pt.fit(loans(250)))
    assert sum(rule.rows for rule in editor.tree.rules()) == 300
    for start in ("leaf", "default", "saved"):
        editor.edit("start", start=start)
        editor.assert_script_rebuilds()


@pytest.mark.skipif(sys.platform == "win32", reason="It sends SIGINT.")
def test_the_command_prints_its_address_first_and_ctrl_c_loses_nothing(data, tmp_path):
    pytest.importorskip("uvicorn")
    output = tmp_path / "model.json"
    command = ["edit", data, "--target", "outcome", "--test", "0.2", "-o", output, "--no-browser"]
    with subprocess.Popen(
        [sys.executable, "-m", "plaintree", *command],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            editor = Editor(SimpleNamespace(address=process.stdout.readline().strip()), output)
            assert editor.request("POST", "edit", COLLAPSE)[0] == 200
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert [rule.rows for rule in editor.tree.rules()] == [320]


def test_the_function_returns_the_tree_when_the_page_finishes(data, monkeypatch):
    pytest.importorskip("uvicorn")
    monkeypatch.setattr("webbrowser.open", collapse_and_finish)
    assert pt.edit(data).edits[0].startswith("Collapsed node 0")


def test_the_command_can_edit_a_model_in_place(data, tmp_path, monkeypatch):
    pytest.importorskip("uvicorn")
    pt.fit(data).save(model := tmp_path / "model.json")
    monkeypatch.setattr("webbrowser.open", collapse_and_finish)
    with pytest.raises(SystemExit) as ended:
        main(["edit", str(data), "--model", str(model), "--test", "0", "-o", str(model)])
    assert not ended.value.code and [rule.rows for rule in pt.load(model).rules()] == [400]


def test_a_port_in_use_is_named(serve, data):
    port = urlsplit(serve(data).address).port
    with pytest.raises(pt.PlaintreeError, match=f"port {port}"):
        pt.edit(data, port=port, browser=False)


def test_without_the_extra_the_error_says_how_to_install_it(data, monkeypatch):
    monkeypatch.setitem(sys.modules, "starlette", None)
    with pytest.raises(pt.PlaintreeError, match=r"plaintree\[edit\]"):
        pt.edit(data)
