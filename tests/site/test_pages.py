"""Every page of the book, and of the sample, loads cleanly and suits every reader."""

import pytest
from omdp_site import chromium
from playwright.sync_api import expect

from tests.site.driver import book_pages, serious_violations

PAGES = [("book", name) for name in book_pages()] + [
    ("sample", name) for name in ("labs", "marks", "prose", "code", "reference")
]

STRETCHED = """[...document.querySelectorAll(".toggle-hidden")]
    .filter((box) => box.offsetHeight > box.firstElementChild.offsetHeight + 2)
    .map((box) => box.id)"""

NO_FORMULA_IS_CUT_OFF = """[...document.querySelectorAll("span.math mjx-math")].every((formula) =>
    formula.getBoundingClientRect().width
        <= formula.closest("span.math").getBoundingClientRect().width + 3)"""


@pytest.mark.parametrize(("site", "name"), PAGES)
def test_page_is_drawn_accessible_and_fits_a_phone(site, name, request, visit):
    page = visit(request.getfixturevalue(site), f"{name}.html", color_scheme="light")
    assert page.evaluate(STRETCHED) == []
    chromium.unfold(page)
    assert chromium.bad_formulas(page) == []
    expect(page.locator(".math:not(:has(mjx-container))")).to_have_count(0)
    expect(page.locator(".omdp-figure:visible:not(:has(.omdp-plot svg))")).to_have_count(0)
    expect(page.locator(".omdp-plot [d*=NaN], .omdp-plot [transform*=NaN]")).to_have_count(0)
    page.add_style_tag(content="* { transition: none !important }")
    assert serious_violations(page) == []
    expect(page.locator("span.math[tabindex], span.math [tabindex='0']")).to_have_count(0)

    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert serious_violations(page, "color-contrast", "link-in-text-block") == []

    page.set_viewport_size(chromium.PHONE)
    fits = "document.documentElement.scrollWidth <= document.documentElement.clientWidth"
    page.wait_for_function(f"{fits} && {NO_FORMULA_IS_CUT_OFF}")


def test_search_finds_a_page(book, visit):
    page = visit(book, "appendix/bibliography.html")
    page.locator(".search-button-field:visible").click()
    page.keyboard.type("notation")
    page.keyboard.press("Enter")
    page.locator("#search-results").get_by_role("link", name="Notation", exact=True).first.click()
    expect(page.locator("article h1")).to_contain_text("Notation")


def test_menu_opens_on_a_phone(sample, visit):
    page = visit(sample, "prose.html", viewport=chromium.PHONE)
    link = page.locator(".bd-docs-nav").get_by_role("link", name="Every kind of mark")
    expect(link).not_to_be_in_viewport()
    page.locator(".primary-toggle:visible").click()
    link.click()
    expect(page.locator("article h1")).to_contain_text("Every kind of mark")


def test_the_contents_close_on_the_chosen_section(sample, visit):
    page = visit(sample, "reference.html", viewport=chromium.PHONE)
    page.locator(".secondary-toggle").click()
    page.get_by_role("dialog").get_by_role("link", name="The end").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("heading", name="The end")).to_be_in_viewport()
    page.go_back()
    expect(page).to_have_url(sample + "reference.html")


def test_a_long_formula_in_the_text_breaks_into_lines_on_a_phone(sample, visit):
    page = visit(sample, "prose.html", viewport=chromium.PHONE)
    chromium.unfold(page)
    numbers = page.locator("p", has_text="Inline, that is").locator("mjx-mn")
    numbers.last.scroll_into_view_if_needed()
    for number in (numbers.first, numbers.nth(8), numbers.last):
        expect(number).to_be_in_viewport(ratio=0.9)


def test_long_formulas_and_tables_scroll_on_a_phone(sample, visit):
    page = visit(sample, "prose.html", viewport=chromium.PHONE)
    for selector in ("#equation-odd mjx-container", ".pst-scrollable-table-container"):
        box = page.locator(selector)
        expect(box).to_have_attribute("tabindex", "0")
        assert box.evaluate("box => { box.scrollLeft = 50; return box.scrollLeft }") == 50


@pytest.mark.parametrize("title", ["Proof", "Solution to"])
def test_proofs_and_solutions_unfold(title, sample, visit):
    page = visit(sample, "prose.html")
    box = page.locator(".dropdown", has_text=title)
    folded = box.bounding_box()["height"]
    box.locator(".admonition-title").click()
    expect(box.locator(".toggle-button")).to_have_attribute("aria-expanded", "true")
    assert box.bounding_box()["height"] > 2 * folded
    assert "#" not in page.url


def test_citations_name_author_and_year(sample, visit):
    citations = visit(sample, "prose.html").locator(".bibtex-citation")
    assert citations.all_inner_texts() == ["Puterman (1994)", "(Puterman, 1994)"]
