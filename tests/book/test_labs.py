"""Every lab of the book stands alone, and works wherever a reader can put its controls."""

import ast
import builtins
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest
from omdp_site.examples import unbound

import omdp_lib as om
from omdp_lib.view.draw import png
from tests.book.labs import LabCell, find_labs
from tests.book.sweep import ABSENT, sweep

each_lab = pytest.mark.parametrize("cell", find_labs(), ids=lambda cell: cell.id)


def check_text(cell):
    borrowed = unbound(cell.source) - {"om", "np", *dir(builtins)}
    assert not borrowed, f"the cell borrows {sorted(borrowed)} from other cells"
    last = ast.unparse(ast.parse(cell.source).body[-1])
    assert last == cell.name and cell.source.rstrip()[-1] != ";", "the cell must end on the lab"


def in_view(panel, mark):
    """Tell for each point of a mark whether the panel's fixed limits leave it in view."""
    places = {mark["axis"]: mark["at"]} if mark["kind"] == "rule" else mark
    outside = np.array([False])
    for axis in "xy":
        if panel[f"{axis}lim"] and axis in places:
            low, high = sorted(panel[f"{axis}lim"])
            at = np.array(places[axis], float)
            outside = outside | (at < low - 1e-9) | (at > high + 1e-9)
    return ~outside


def check_nothing_is_hidden(chart, values):
    """A line may leave fixed axes in part, if a sentence of the caption says so by its label."""
    told = [part for part in chart["caption"].split(". ") if "off the chart" in part]
    for panel in chart["panels"]:
        for mark in panel["marks"]:
            shown, label = in_view(panel, mark), mark["label"]
            excused = mark["kind"] == "line" and label and any(label in part for part in told)
            assert shown.any() if excused else shown.all(), f"the axes hide {label!r} at {values}"


def check_chart(chart, values):
    check_nothing_is_hidden(chart, values)
    labels = [mark["label"] for panel in chart["panels"] for mark in panel["marks"]]
    words = [chart["caption"], chart["alt"], *labels, *(p["title"] for p in chart["panels"])]
    assert not re.search(r"\de[+-]\d", " ".join(words)), f"a number such as 1e+03 at {values}"
    assert chart["caption"].strip() and chart["alt"].strip(), f"no caption or no alt at {values}"
    for panel in chart["panels"]:
        assert panel["marks"], f"an empty panel at {values}"
        for line in (mark for mark in panel["marks"] if mark["kind"] == "line"):
            visible = [
                point
                for point in zip(line["x"], line["y"], strict=True)
                if None not in point
                and all(v > 0 or not panel[f"{a}log"] for a, v in zip("xy", point, strict=True))
            ]
            assert visible, f"line {line['label']!r} has no point to draw at {values}"


def check_runs(cell):
    first, again, *moved = sweep(cell)
    assert first == again, "the same settings gave two different charts"
    for run in [first, *moved]:
        check_chart(run["chart"], run["values"])
    paired = [run for run in moved if len(run["values"]) == 2]
    for one, other in zip(paired[::2], paired[1::2], strict=True):
        assert one["chart"]["panels"] == other["chart"]["panels"], f"not idle at {one['values']}"
    moved = [run for run in moved if len(run["values"]) == 1]
    changed = [run for run in moved if run["chart"]["panels"] != first["chart"]["panels"]]
    idle = set(cell.execute().controls) - {name for run in changed for name in run["values"]}
    assert not idle, f"moving {sorted(idle)} changes nothing"
    for run in moved:
        assert png([om.Panel(**panel) for panel in run["chart"]["panels"]])


@each_lab
def test_the_cell_stands_alone(cell):
    check_text(cell)


@each_lab
def test_the_lab_runs_at_its_extremes_with_numpy_alone(cell):
    check_runs(cell)


def test_importing_the_library_needs_numpy_alone():
    code = f"import sys, omdp_lib; print(sorted(set({ABSENT}) & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


SOUND = """
def heights(k):
    return [k * x for x in np.arange(1, 3)]

@om.lab(k=om.Slider(1, 3, 2, "Slope"))
def ramp(k):
    return om.Chart(om.Panel().line([0, 1], heights(k)), caption="A line", alt="It rises")

ramp
"""


def test_a_sound_lab_is_found_and_passes(tmp_path):
    cells = [nbformat.v4.new_markdown_cell(SOUND), nbformat.v4.new_code_cell(SOUND)]
    for folder in ("chapters", "_build"):
        (tmp_path / folder).mkdir()
        nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / folder / "one.ipynb")
    (cell,) = find_labs(tmp_path)
    assert cell.id == "one-ramp"
    check_text(cell)
    check_runs(cell)


def test_a_control_that_is_falsely_called_idle_is_caught():
    source = SOUND.replace('"Slope"))', '"Slope").idle_when(flat=True), flat=om.Toggle(False, ""))')
    source = source.replace("ramp(k)", "ramp(k, flat)").replace("], heights(k)", "], heights(K)")
    check_runs(LabCell(Path("sound.ipynb"), "ramp", source.replace("K", "0 if flat else k")))
    with pytest.raises(AssertionError, match="not idle at"):
        check_runs(LabCell(Path("faulty.ipynb"), "ramp", source.replace("K", "k + flat")))


def test_a_caption_excuses_a_line_that_is_partly_off_the_chart():
    def chart(y, label):
        panel = om.Panel(ylim=(0, 1)).line([0, 1], y, label)
        return om.Chart(panel, caption="Slow is flat. Fast runs off the chart.").to_dict()

    check_nothing_is_hidden(chart([0, 9], "Fast"), {})
    for y, label in [([0, 9], "Slow"), ([8, 9], "Fast")]:
        with pytest.raises(AssertionError, match="the axes hide"):
            check_nothing_is_hidden(chart(y, label), {})


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("k * x", "k * x * scale", r"borrows \['scale'\]"),
        ("\nramp\n", "\nramp()\n", "must end on the lab"),
        ("k * x", "x", r"moving \['k'\] changes nothing"),
        ("k * x", "x if k < 3 else np.nan", "no point to draw at {'k': 3}"),
        ("k * x", "x / (k - 1)", "divide by zero"),
        ("k * x", "np.random.default_rng().random()", "two different charts"),
        ("It rises", "", "no alt"),
        ("om.Panel()", "om.Panel(ylim=(0, 5))", "the axes hide '' at {'k': 3}"),
        ("om.Panel()", "om.Panel(xlim=(0, 1)).rule(x=2, label='Far')", "the axes hide 'Far'"),
        ('"A line"', 'f"A line to {500 * k:.2g}"', "a number such as"),
        ("    return [", "    if k == 3:\n        import scipy\n    return [", "import of scipy"),
    ],
)
def test_a_faulty_lab_is_caught(old, new, complaint):
    cell = LabCell(Path("faulty.ipynb"), "ramp", SOUND.replace(old, new))
    with pytest.raises(AssertionError, match=complaint):
        check_text(cell)
        check_runs(cell)
