"""What a real kernel sends when a chart or a lab ends a cell."""

import html
import json
import re
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from omdp_lib.view.display import WIDGET

START = "import omdp_lib as om\nchart = om.Chart(om.Panel().line([0, 1], [0, 1]), caption='Up')"

LAB = """\
class Helper:
    top = 1

@om.lab(k=om.Slider(0, 3, 2, "Slope"))
def ramp(k):
    return om.Chart(om.Panel().line([0, 1], [0, Helper.top / k]))

ramp
"""

BROKEN = LAB.replace("0, 3, 2", "0, 3, 0")

CELLS = {
    "start": START,
    "chart": "chart",
    "first plot": "chart.plot()",
    "second plot": "chart.plot()",
    "plot kept": "figure = chart.plot()",
    "plot shown": "import matplotlib.pyplot as plt\nchart.plot()\nplt.show()",
    "lab": LAB,
    "lab again": "ramp",
    "lab for the site": "import os\nos.environ['OMDP_SITE'] = '1'\nramp",
    "broken": BROKEN,
    "broken in display": "display(ramp)\nprint('on we go')",
    "after": "1",
}


def notebook(*sources):
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    return nbformat.v4.new_notebook(cells=cells, metadata=kernel)


@pytest.fixture(scope="module")
def cells():
    """The executed cells by name, each with the `status` by which a site build judges it."""

    def note(cell, execute_reply, **_):
        cell["status"] = execute_reply["content"]["status"]

    client = NotebookClient(notebook(*CELLS.values()), allow_errors=True, on_cell_executed=note)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("OMDP_SITE", raising=False)
        patch.delenv("MPLBACKEND", raising=False)
        return dict(zip(CELLS, client.execute().cells, strict=True))


def bundle(cell):
    (output,) = cell.outputs
    return output.data


def test_a_chart_carries_its_picture_once(cells):
    data = bundle(cells["chart"])
    assert set(data) == {"text/html", "text/plain"}
    assert data["text/html"].count("data:image/png") == 1


@pytest.mark.parametrize("name", ["first plot", "second plot", "plot kept", "plot shown"])
def test_a_plot_shows_once(cells, name):
    assert "image/png" in bundle(cells[name])


def test_a_lab_has_widgets_except_on_the_site(cells):
    assert set(bundle(cells["lab"])) == {"text/html", "text/plain", WIDGET}
    assert set(bundle(cells["lab for the site"])) == {"text/html", "text/plain", "image/png"}


def test_a_page_that_cannot_show_widgets_is_told_to_reload(cells):
    assert "reload the browser's page" in bundle(cells["lab"])["text/html"]
    assert "reload" not in bundle(cells["lab for the site"])["text/html"]


@pytest.mark.parametrize("name", ["lab", "lab again"])
def test_a_lab_carries_the_whole_cell_that_defined_it(cells, name):
    spec = re.search("data-lab='(.*?)'", bundle(cells[name])["text/html"])[1]
    assert json.loads(html.unescape(spec))["source"] == LAB


def test_a_broken_lab_fails_its_cell_and_no_other(cells):
    failed = [name for name, cell in cells.items() if cell.status != "ok"]
    assert failed == ["broken", "broken in display"]
    assert cells["broken"].outputs[0].ename == "ZeroDivisionError"


def test_a_broken_lab_fails_nbval(tmp_path):
    nbformat.write(notebook(START, LAB, BROKEN), tmp_path / "labs.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "labs.ipynb"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 2 passed" in done.stdout
    assert "ZeroDivisionError" in done.stdout
