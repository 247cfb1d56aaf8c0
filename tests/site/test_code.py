"""Editing a lab, solving an exercise and playing a game, on the sample's page of code."""

import string

import pytest
from omdp_site import chromium
from playwright.sync_api import expect

from tests.site.driver import EXERCISE, ExerciseOnPage, LabOnPage, serious_violations, watched_page

MARKUP = "<img src=x onerror=alert(1)>"
LOOP = "while True:\n    print('again')\n"
WRONG = f"def f(rewards, eta):\n    return rewards[9, 9]\n\nom.exercise({EXERCISE!r}, f)"


@pytest.fixture(scope="module")
def shared_page(browser, sample):
    """One page for most tests, so that each Python loads once."""
    yield from watched_page(browser, sample, "code.html", viewport=chromium.LAPTOP)


@pytest.fixture
def page(shared_page):
    yield shared_page
    for name in ("Restore original", "Reset"):
        for button in shared_page.get_by_role("button", name=name).all():
            button.click()


def edited(lab, old, new):
    assert old in lab.spec["source"]
    return lab.spec["source"].replace(old, new)


def test_the_editor_is_fetched_only_when_it_is_wanted(sample, visit):
    page = visit(sample, "labs.html")
    fetched = "performance.getEntriesByType('resource').some(r => r.name.includes('editor.js'))"
    assert not page.evaluate(fetched)
    walk = LabOnPage(page, "walk")
    walk.press("Edit code")
    expect(walk.editor).to_be_focused()
    expect(walk.editor).to_contain_text("def walk(")
    assert page.evaluate(fetched)
    page.keyboard.type(string.punctuation)
    expect(walk.editor).to_contain_text(string.punctuation)
    page.keyboard.press("Tab")
    expect(walk.root.get_by_role("button", name="Run")).to_be_focused()


def test_an_edit_rebuilds_the_controls_and_all_its_words_stay_text(page):
    tower = LabOnPage(page, "tower")
    tower.set("height", 4)
    tower.write(
        f"text = {MARKUP!r}\n"
        "@om.lab(height=om.Slider(1, 10**9, 1, text, step=1), k=om.Choice([text, 'b'], 'k'))\n"
        "def other(height, k, seed):\n"
        f"    {MARKUP!r}\n"
        "    print(k)\n"
        "    return om.Chart(om.Panel(text).bars([0], [height], text), caption=f'{height} {k}')\n"
        "other"
    )
    page.keyboard.press("Shift+Enter")
    assert tower.settle()["caption"] == f"4 {MARKUP}"
    expect(tower.output).to_have_text(MARKUP)
    expect(tower.root.locator(".omdp-lab-title")).to_have_text(f"Your edit {MARKUP}")
    expect(tower.root.locator("img:not(.cm-widgetBuffer)")).to_have_count(0)
    tower.set("k", "b")
    tower.set("height", 50)
    assert tower.settle()["caption"] == "50 b"
    expect(tower.root.get_by_role("button", name="New seed")).to_be_visible()

    tower.press("Copy link")
    assert "?" not in page.url, "the book's lab allows none of these settings"
    tower.press("Restore original")
    tower.assert_shows()
    expect(tower.control("k")).to_have_count(0)
    tower.editor.press("ControlOrMeta+z")
    expect(tower.editor).to_contain_text("def other(")


@pytest.mark.parametrize(
    ("line", "error"), [("om.Slider(2, 1, 1, '')", "ValueError: high is 1"), ("1 +", "SyntaxError")]
)
def test_an_error_shows_and_marks_the_readers_line(line, error, page):
    tower = LabOnPage(page, "tower")
    tower.write(edited(tower, "    return", f"    {line}\n    return"))
    page.keyboard.press("Control+Enter")
    expect(tower.alert.locator("p")).to_contain_text(error)
    expect(tower.fault).to_have_text(line)
    traceback = tower.alert.locator("pre").inner_text()
    assert traceback.startswith("Line 4") and line in traceback and "omdp_lib" not in traceback
    page.keyboard.type(" ")
    expect(tower.fault).to_have_count(0)


def test_stop_ends_a_loop_that_prints_and_the_books_labs_run_meanwhile(page):
    tower, game = LabOnPage(page, "tower"), LabOnPage(page, "game")
    tower.run(LOOP)
    expect(tower.output).to_contain_text("Output stops here")
    assert len(tower.output.text_content()) < 10_100
    game.press("Pay only Left")
    game.assert_shows(rewards=[[1, 0]])
    assert tower.state == "running"
    tower.press("Stop")
    expect(tower.status).to_have_text("Stopped.")

    # A reader who mends the loop and runs it need not press Stop first.
    tower.run("print('begun')\nwhile True: pass")
    expect(tower.output).to_have_text("begun")
    tower.run(edited(tower, "Height {", "Mended {"))
    assert tower.settle()["caption"] == "Mended 1."


def test_a_broken_library_spares_the_books_labs_and_a_restart_mends_it(page):
    tower, game = LabOnPage(page, "tower"), LabOnPage(page, "game")
    tower.run("om.Panel = None\n" + tower.spec["source"])
    expect(tower.alert).to_contain_text("not callable")
    game.press("Pay only Right")
    game.assert_shows(rewards=[[0, 1]])
    tower.press("Restart Python")
    tower.run(edited(tower, "Height {", "Whole {"))
    assert tower.settle()["caption"] == "Whole 1."


def test_an_exercise_says_what_is_wrong_and_suits_every_reader(page):
    exercise, tower = ExerciseOnPage(page, EXERCISE), LabOnPage(page, "tower")
    expect(exercise.verdict).to_contain_text("Not yet")
    assert "Line 2, return rewards[9, 9]: IndexError" in exercise.check(WRONG)
    expect(exercise.fault).to_have_text("return rewards[9, 9]")
    assert "0 of 5 checks pass" in exercise.verdict.inner_text()

    tower.run("print('words')  # a comment\nraise ValueError(f'{1.5} {True}' if print else 2)")
    expect(tower.fault).to_be_visible()
    page.add_style_tag(content="* { transition: none !important }")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("html")).to_have_attribute("data-theme", scheme)
        assert serious_violations(page) == []
    exercise.press("Restore original")
    expect(exercise.verdict).to_contain_text("Not yet")


def test_an_exercise_that_never_ends_suggests_why(page):
    exercise = ExerciseOnPage(page, EXERCISE)
    exercise.write(WRONG.replace("return rewards[9, 9]", "while True: pass"))
    exercise.press("Check")
    expect(exercise.alert).to_contain_text("limit its number of passes")
    exercise.press("Stop")
    expect(exercise.status).to_have_text("Stopped.")
    expect(exercise.alert).to_be_empty()


def test_a_game_is_played_undone_and_restarted_from_the_keyboard(page):
    game = LabOnPage(page, "game")
    game.control("rewards").get_by_role("slider").first.focus()
    for key in ["ArrowRight", "Enter", "2", "1", "1"]:
        page.keyboard.press(key)
    game.assert_shows(rewards=[[0.55, 0.5], [0, 1], [1, 0]])
    expect(game.root.locator("legend")).to_have_text("Your rewards: the game is over")
    page.keyboard.press("u")
    game.assert_shows(rewards=[[0.55, 0.5], [0, 1]])
    game.press("New game")
    game.assert_shows()


def test_a_link_carries_a_game_but_no_bad_one(sample, visit):
    page = visit(sample, "code.html?game.rewards=1,0;0,0.5")
    expect(page.locator("#lab-game legend")).to_have_text("Your rewards: round 3 of 3")
    for text in ["1,0;2,0", "1", "1,0;1,0;1,0;1,0"]:
        page.goto(f"{sample}code.html?game.rewards={text}")
        expect(LabOnPage(page, "game").alert).to_contain_text("at most 3 rounds of 2 rewards")


def test_an_edit_is_kept_but_never_run_by_a_reload(sample, visit):
    page = visit(sample, "code.html")
    tower = LabOnPage(page, "tower")
    tower.write(LOOP)
    page.reload()
    expect(tower.editor).to_contain_text("while True:")
    expect(tower.notice).to_contain_text("has not been run")
    expect(page.locator("html")).to_have_attribute("data-reader-python", "ready")
    assert tower.state == "idle" and tower.output.text_content() == ""

    tower.press("Restore original")
    page.reload()
    expect(tower.editor).to_contain_text("def tower(")
    tower.press("Bring back my edit")
    expect(tower.editor).to_contain_text("while True:")

    # Format 1, as browsers hold it, from a time when the book's cell was another.
    key = page.evaluate("`omdp:${location.pathname}#lab-tower`")
    store = "([key, text]) => localStorage.setItem(key, text)"
    page.evaluate(store, [key, '{"format": 1, "code": "mine", "original": "older"}'])
    page.reload()
    expect(tower.editor).to_have_text("mine")
    expect(tower.notice).to_contain_text("has changed since")

    page.evaluate(store, [key, "{cut short"])
    page.reload()
    expect(tower.editor).to_contain_text("def tower(")


def test_the_editor_works_without_storage(browser, sample):
    with browser.new_page(viewport=chromium.PHONE, has_touch=True) as page:
        page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw 1 }})")
        page.goto(f"{sample}code.html")
        tower = LabOnPage(page, "tower")
        tower.write("x = 1")
        expect(tower.notice).to_contain_text("not keeping your edit")
        tower.press("Restore original")
        tower.press("Undo")
        expect(tower.editor).to_have_text("x = 1")
