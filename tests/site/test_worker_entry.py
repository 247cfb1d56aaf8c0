"""The Python that the worker calls, and the archive that carries the library to it."""

import io
import json
import zipfile

import pytest
from omdp_site.library import archive

from omdp_lib.view import browser

COUNTING = """
@om.lab(n=om.Slider(1, 9, 3, "n"))
def counting(n):
    for k in range(n):
        yield om.Chart(om.Panel().points(np.arange(k + 1), np.arange(k + 1)))

counting
"""


def run(source, go_on=True, **values):
    return json.loads(browser.run(source, json.dumps(values), lambda fraction, chart: go_on))


def test_a_cell_may_end_in_a_lab_or_in_a_chart():
    assert run(COUNTING, n=2)["chart"]["panels"][0]["marks"][0]["x"] == [0, 1]
    assert run("om.Chart(om.Panel(), caption='plain')")["chart"]["caption"] == "plain"


def test_lines_after_the_last_thing_to_show_do_not_hide_it():
    charts = "\n".join(f"om.Chart(om.Panel(), caption='{k}')" for k in (1, 2))
    assert run(f"{charts}\nprint('after')\nx = 3\nx")["chart"]["caption"] == "2"


def test_a_run_stops_when_it_is_no_longer_wanted():
    assert run(COUNTING, go_on=False) == {"kind": "abandoned"}


@pytest.mark.parametrize(
    ("source", "values", "cause"),
    [
        ("", {}, "the cell shows nothing"),
        ("x = 1", {}, "the cell shows nothing"),
        ("print(1)", {}, "the cell shows nothing"),
        ("om.run(om.Hedge(), om.Experts(np.eye(2)))", {}, "Add .chart() to it"),
        ("input('Rate?')", {}, "give the lab a control"),
        ("import an_absent_package", {}, "only om, numpy and the standard library"),
        ("3", {}, "ends in a int"),
        ("def f(:", {}, "SyntaxError"),
        (COUNTING, {"n": 10}, "n is 10"),
        (COUNTING, {"m": 1}, "'m'"),
    ],
)
def test_errors_name_their_cause(source, values, cause):
    assert cause in run(source, **values)["message"]


def test_the_archive_changes_with_code_and_data_and_with_nothing_else(tmp_path):
    package = tmp_path / "package"
    (package / "__pycache__").mkdir(parents=True)
    (package / "code.py").write_text("x = 1")
    first = archive(package)
    (package / "code.py").write_text("x = 1")
    (package / "__pycache__/code.pyc").write_bytes(b"compiled")
    assert archive(package) == first
    (package / "code.py").write_text("x = 2")
    assert archive(package) != first
    (package / "prices.npz").write_bytes(b"numbers")
    names = zipfile.ZipFile(io.BytesIO(archive(package))).namelist()
    assert names == ["package/code.py", "package/prices.npz"]


def run_edit(source, **values):
    """Return the answer to a freshly edited cell, and the messages that came before it."""
    sent = []
    answer = browser.run(source, json.dumps(values), lambda *_: True, sent.append, fresh=True)
    return json.loads(answer), [json.loads(message) for message in sent]


def test_an_edit_keeps_only_the_values_that_its_controls_allow():
    for values, n in [({"n": 5, "gone": 1, "seed": 2}, 5), ({"n": 10}, 3), ({"n": "a"}, 3)]:
        answer, (controls,) = run_edit(COUNTING, **values)
        assert controls["values"] == {"n": n}
        assert len(answer["chart"]["panels"][0]["marks"][0]["x"]) == n


def test_output_is_capped_and_each_edit_is_executed_again():
    source = "import sys\nprint('a', file=sys.stderr)\nfor k in range(9): print('b' * 5000)"
    for _ in range(2):
        text = "".join(message.get("text", "") for message in run_edit(source)[1])
        kept, _, notice = text.rpartition("\n")
        assert kept.startswith("a\nbb") and len(kept) == browser.MOST_TEXT
        assert notice.startswith("[Output stops here")


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        ("x = 1\nraise SystemExit", 2, "SystemExit"),
        ("def f():\n    f()\nf()", 2, "RecursionError"),
        ("if True:\n    x = 1\n  y = 2", 3, "IndentationError"),
        ("def f():\n    om.Experts([[2]])\n\nf()", 2, "must lie in [0, 1]"),
        ("x = 1\nassert x == 2, 'z' * 10**6", 2, "zzz"),
    ],
)
def test_an_error_points_at_the_readers_line(source, line, cause):
    answer, _ = run_edit(source)
    assert answer["line"] == line and cause in answer["message"]
    assert f"Line {line}" in answer["traceback"] and "File" not in answer["traceback"]
    assert len(answer["message"]) <= browser.MOST_TEXT
