"""A lab's widgets, moved from Python."""

import importlib

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.core import progress
from omdp_lib.view import widgets

CHART = om.Chart(om.Panel(), caption="<b>$1 & $2</b>", alt='"quoted"')


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    monkeypatch.setattr(widgets, "png", lambda chart: b"")


def opened(function, **controls):
    return widgets.LabWidget(om.lab(**controls)(function), CHART, b"")


def history(widget):
    values = []
    widget.observe(lambda change: values.append(change.new), "value")
    return values


def test_each_move_runs_the_lab_once():
    calls = []

    def function(n, x, name, on, seed):
        calls.append((n, x, name, on, seed))
        return CHART

    view = opened(
        function,
        n=om.Slider(1, 9, 2, "n"),
        x=om.Slider(0.0, 1.0, 0.5, "x"),
        name=om.Choice(["a", "b"], "name"),
        on=om.Toggle(False, "on"),
    )
    for name, value in {"n": 9, "x": 0.25, "name": "b", "on": True}.items():
        view.inputs[name].value = value
    view.new_seed.click()
    view.reset.click()
    assert calls == [
        (9, 0.5, "a", False, 0),
        (9, 0.25, "a", False, 0),
        (9, 0.25, "b", False, 0),
        (9, 0.25, "b", True, 0),
        (9, 0.25, "b", True, 1),
        (2, 0.5, "a", False, 0),
    ]


def test_every_stop_of_a_log_slider_passes_its_check():
    rng = np.random.default_rng(0)
    sliders = [om.LogSlider(1e-3, 10, 0.05, ""), om.LogSlider(1, 3, 2, "")]
    for ends in np.sort(10 ** rng.uniform(0, 5, (20, 3))):
        low, default, high = ends.tolist()
        sliders.append(om.LogSlider(low / 1e4, high / 1e4, default / 1e4, ""))
        sliders.append(om.LogSlider(int(low), int(high) + 1, int(default), ""))
    for slider in sliders:
        widget = opened(lambda x: CHART, x=slider).inputs["x"]
        stops = [value for _, value in widget.options]
        assert [slider.check("x", stop) for stop in stops] == stops
        assert (stops[0], widget.value, stops[-1]) == (slider.low, slider.default, slider.high)
        assert (np.diff(stops) > 0).all()


def test_a_float_slider_that_overshoots_by_rounding_is_held_in_range():
    view = opened(lambda x: CHART, x=om.Slider(0.1, 0.3, 0.2, "x"))
    view.inputs["x"].set_state({"value": 0.1 + 0.2})
    assert view.values() == {"x": 0.3} and not view.error.value


def test_an_error_is_shown_as_text_until_the_next_good_run():
    def function(n):
        if n == 1:
            raise ValueError("n is <small>")
        return CHART

    view = opened(function, n=om.Slider(1, 3, 2, "n"))
    good = view.picture.value
    view.inputs["n"].value = 1
    assert "ValueError: n is &lt;small&gt;" in view.error.value
    assert view.picture.value != good
    view.inputs["n"].value = 3
    assert not view.error.value and view.picture.value == good


def test_caption_and_alt_stay_text():
    picture = opened(lambda: CHART).picture.value
    assert "&lt;b&gt;$1 &amp; $2&lt;/b&gt;" in picture and 'alt="&quot;quoted&quot;"' in picture


def test_progress_and_partial_charts_are_shown(monkeypatch):
    monkeypatch.setattr(importlib.import_module("omdp_lib.view.lab"), "PREVIEW_EVERY", -1)

    def function():
        with progress.reporting(2, "round") as report:
            report(0.5, lambda: om.Chart(om.Panel(), caption="Half"))
        return om.Chart(om.Panel(), caption="Whole")

    view = opened(function)
    fractions, pictures = history(view.progress), history(view.picture)
    view.run()
    assert fractions == [0.5, 0]
    assert ["Half" in picture for picture in pictures] == [True, False]


def test_a_partial_chart_that_comes_too_soon_is_shown_at_a_later_report(monkeypatch):
    module = importlib.import_module("omdp_lib.view.lab")

    def run(caption):
        with progress.reporting(2, "round") as report:
            report(0.5, lambda: om.Chart(om.Panel(), caption=caption))

    @om.lab()
    def sweep():
        monkeypatch.setattr(module, "PREVIEW_EVERY", -1)
        run("First run")
        monkeypatch.setattr(module, "PREVIEW_EVERY", np.inf)
        yield om.Chart(om.Panel(), caption="Half")
        monkeypatch.setattr(module, "PREVIEW_EVERY", -1)
        run("Second run")
        run("Third run")
        monkeypatch.setattr(module, "PREVIEW_EVERY", np.inf)
        yield om.Chart(om.Panel(), caption="Whole")

    seen = []
    last = sweep.compute({}, lambda fraction, chart: seen.append(chart and chart.caption))
    assert seen == ["First run", None, "Half", None, None] and last.caption == "Whole"


@pytest.mark.parametrize(("quick", "follows"), [(np.inf, True), (0, False)])
def test_only_a_quick_lab_follows_a_drag(monkeypatch, quick, follows):
    monkeypatch.setattr(widgets, "QUICK", quick)
    view = opened(lambda n: CHART, n=om.Slider(1, 3, 2, "n"))
    view.run()
    assert view.inputs["n"].continuous_update is follows


def test_a_control_is_disabled_while_it_is_idle():
    depth = om.Slider(1, 9, 3, "Depth").idle_when(shape=["Disc", "Ring"])
    shape = om.Choice(["Disc", "Ball", "Ring"], "Shape")
    view = opened(lambda depth, shape: CHART, depth=depth, shape=shape)
    for chosen, idle in [("Disc", True), ("Ball", False), ("Ring", True)]:
        view.inputs["shape"].value = chosen
        assert (view.inputs["depth"].disabled, view.inputs["shape"].disabled) == (idle, False)


@pytest.mark.parametrize("others", [{"form": "Disc"}, {"shape": "Cube"}, {"depth": 1}])
def test_a_control_is_idle_only_at_settings_that_exist(others):
    depth = om.Slider(1, 9, 3, "Depth").idle_when(**others)
    with pytest.raises(ValueError, match=next(iter(others))):
        opened(lambda depth, shape: CHART, depth=depth, shape=om.Choice(["Disc"], "Shape"))
