"""Every lab of the book runs in the browser. Python loads once for all the labs of a page."""

import json

import pytest
from bs4 import BeautifulSoup
from omdp_site import chromium

from tests.book.labs import find_labs
from tests.book.test_labs import check_chart
from tests.site.driver import BOOK, HTML, LabOnPage, book_pages

SHORT = 1000
"""Longer runs drift away from native ones, because exp differs in its last bit."""


def has_labs(name):
    return any("@om.lab(" in path.read_text("utf-8") for path in BOOK.glob(f"{name}.*"))


def moves(controls):
    """Yield a new value for each control: the horizon first, and low ends since they are quick."""
    for control in sorted(controls, key=lambda control: control["name"] != "T"):
        if control["kind"] == "Moves":
            yield control["name"], [[1] + [0] * (len(control["actions"]) - 1)]
            continue
        ends = [control["low"], control["high"]] if "low" in control else [False, True]
        others = [value for value in control.get("options", ends) if value != control["default"]]
        yield from ((control["name"], value) for value in others[:1])


def outline(chart):
    return [[mark["kind"] for mark in panel["marks"]] for panel in chart["panels"]]


@pytest.mark.parametrize("name", [name for name in book_pages() if has_labs(name)])
def test_labs_redraw_and_agree_with_native_python(name, book, visit):
    page = visit(book, f"{name}.html")
    # A lab may lie in a folded solution.
    page.add_style_tag(content="* { transition: none !important }")
    chromium.unfold(page)
    names = page.locator("[data-lab]").evaluate_all("labs => labs.map(lab => lab.id.slice(4))")
    assert len(set(names)) == len(names), "links tell the labs of a page apart by their names"
    assert {cell.name for cell in find_labs() if cell.notebook.match(f"{name}.ipynb")} <= set(names)

    for lab in (LabOnPage(page, name) for name in names):
        opening, values = lab.drawing, {}
        for control, value in moves(lab.spec["controls"]):
            lab.set(control, value)
            values[control] = value
            lab.settle()
            if lab.drawing != opening:
                break
        assert lab.drawing != opening, f"no control redraws {lab.spec['name']}"
        if values.get("T", SHORT + 1) <= SHORT:
            lab.assert_shows(**values)
        else:
            assert outline(lab.chart) == outline(lab.native(**values))


@pytest.mark.parametrize("name", book_pages())
def test_no_figure_hides_a_mark_or_prints_a_raw_number(name, book):
    """tests/book/test_labs.py asks this of the labs. A figure exists only once its page has run."""
    page = BeautifulSoup((HTML / f"{name}.html").read_text("utf-8"), "html.parser")
    for figure in page.select("figure[data-chart]:not([data-lab])"):
        chart = json.loads(figure["data-chart"])
        check_chart(chart, chart["caption"])
