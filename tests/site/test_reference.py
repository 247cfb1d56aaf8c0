"""The library's reference says what the docstrings say, and its examples can be pasted."""

import builtins
import doctest

from bs4 import BeautifulSoup
from omdp_site.examples import unbound

from tests.site.driver import HTML


def entry(page, name):
    return page.locator(f'[id="omdp_lib.{name}"] + dd')


def test_attributes_and_properties_keep_their_words(sample, visit):
    page = visit(sample, "reference.html")
    assert "state, action, reward, next_state – " in entry(page, "Observation").inner_text()
    assert entry(page, "MDP.P").inner_text().startswith("The transition probabilities: ")


def test_a_copied_example_runs(sample, visit):
    page = visit(sample, "reference.html", permissions=["clipboard-read", "clipboard-write"])
    example = entry(page, "softmax").locator(".highlight").first
    example.hover()
    example.get_by_role("button").click()
    names = {}
    exec(page.evaluate("navigator.clipboard.readText()"), names)
    assert names["softmax"].__name__ == "softmax"


def test_no_example_of_the_book_borrows_a_name(book):
    """tests/test_examples.py runs them. This shows that the pages have what it ran."""
    examples = {}
    for path in HTML.glob("appendix/api_*.html"):
        for block in BeautifulSoup(path.read_text("utf-8"), "html.parser").select(".doctest pre"):
            name = block.find_parent("dl", class_="py").dt["id"]
            found = doctest.DocTestParser().get_examples(block.get_text())
            examples[name] = examples.get(name, "") + "".join(one.source for one in found)
    assert len(examples) > 100
    borrowed = {name: unbound(code) - set(dir(builtins)) for name, code in examples.items()}
    assert {name: names for name, names in borrowed.items() if names} == {}
