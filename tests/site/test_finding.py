"""A reader finds a statement by searching, and sees it from any reference to it."""

import re
from urllib.parse import quote

import pytest
from omdp_site import chromium
from playwright.sync_api import expect

from tests.site.driver import serious_violations


def search(visit, site, query, **options):
    """Return the page of results, and its entries."""
    page = visit(site, f"search.html?q={quote(query)}", **options)
    expect(page.locator("#search-results [role=status]")).to_contain_text("the words")
    return page, page.locator("#search-results li")


@pytest.mark.parametrize(
    ("query", "anchor"),
    [
        ("Theorem 10.1", "thm-fpop"),
        ("FPOP theorem", "thm-fpop"),
        ("om.compare", "omdp_lib.compare"),
    ],
)
def test_search_reaches_what_is_named_in_the_book(query, anchor, book, visit):
    _, found = search(visit, book, query)
    assert found.first.get_by_role("link").get_attribute("href").endswith(f".html#{anchor}")


@pytest.mark.parametrize(
    ("query", "address"),
    [
        ("theorem 2.1", "prose.html#squares"),
        ("odd sum theorem", "prose.html#squares"),
        ("Exercise 2.1", "prose.html#cubes"),
        ("game of three rounds", "code.html#lab-game"),
        ("telescxpes", "prose.html"),
    ],
)
def test_search_puts_the_passage_that_was_meant_first(query, address, sample, visit):
    _, found = search(visit, sample, query)
    assert found.first.get_by_role("link").get_attribute("href") == address


def test_a_snippet_is_typeset_and_marks_what_was_found(sample, visit):
    page, found = search(visit, sample, "every odd", viewport=chromium.PHONE)
    snippet = found.filter(has_text="Theorem 2.1 (").locator("p")
    expect(snippet.locator("mjx-container")).to_have_count(2)
    assert "\\" not in snippet.inner_text()
    assert snippet.locator("mark").all_inner_texts() == ["every"]
    expect(snippet.locator(".omdp-broken")).to_have_count(1)
    assert serious_violations(page) == []


def test_a_query_stays_text(sample, visit):
    query = r"<img src=x> \(zebra\)"
    page, found = search(visit, sample, query)
    expect(page.get_by_role("status")).to_have_text(f"No passages have the words “{query}”.")
    assert found.count() == 0


def test_a_reference_shows_its_target_on_hover_and_on_focus(sample, visit):
    page = visit(sample, "reference.html")
    preview, links = page.get_by_role("tooltip"), page.locator("article p a")
    targets = ["Sums of odd numbers", "(2.1)", "Compute", "Markov Decision Processes"]
    for k, words in enumerate(targets):
        page.keyboard.press("Escape")
        links.nth(k).hover()
        expect(preview).to_contain_text(words, ignore_case=True)
        expect(preview).to_be_in_viewport(ratio=1)
        assert "\\" not in preview.inner_text()
    page.locator("article h1").hover()
    expect(preview).to_have_count(0)

    links.nth(1).focus()
    page.keyboard.press("Shift+Tab")
    expect(links.first).to_have_accessible_description(re.compile(targets[0]))
    assert serious_violations(page) == []
    page.keyboard.press("Escape")
    expect(preview).to_have_count(0)
    expect(links.first).to_be_focused()


def test_a_preview_of_this_page_fits_a_phone_and_repeats_no_id(sample, visit):
    page = visit(sample, "prose.html", viewport=chromium.PHONE)
    page.get_by_role("link", name="Theorem 2.1").hover()
    preview = page.get_by_role("tooltip")
    expect(preview).to_be_in_viewport(ratio=1)
    expect(preview.locator("mjx-container")).to_have_count(2)
    assert page.locator("[id=squares], [id=equation-odd]").count() == 2
