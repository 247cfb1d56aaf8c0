"""A lab in a live notebook: ipywidgets for its controls, and the kernel to rerun it."""

import base64
import html
import math
import time
import traceback
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, Protocol

import ipywidgets as widgets
import numpy as np

from omdp_lib.view.chart import Chart
from omdp_lib.view.controls import Choice, Control, LogSlider, Moves, Slider
from omdp_lib.view.draw import WIDTH, png
from omdp_lib.view.moves_widget import MovesWidget

QUICK = 0.6
"""A lab that redraws within this many seconds follows a drag; a slower one waits for its end."""

_MAX_WIDTH = f"{96 * WIDTH:.0f}px"


class Runnable(Protocol):
    """What the widgets need of a lab."""

    title: str
    controls: dict[str, Control]
    seeded: bool

    def compute(self, values: Mapping[str, Any], watch: Callable[..., None]) -> Chart:
        """Return the chart for `values`, and tell `watch` of progress and partial charts."""


class LabWidget:
    """The controls and the picture of a lab, in `box`. It opens on `chart`, drawn as `image`.

    No backlog of runs can form. A run happens inside the handler of the message that asked for
    it, and until the kernel is idle again the front end holds back all but a control's last move.
    """

    def __init__(self, lab: Runnable, chart: Chart, image: bytes) -> None:
        self.lab = lab
        self.seed = 0
        self.inputs = {name: _input(control) for name, control in lab.controls.items()}
        self.reset = widgets.Button(description="Reset", layout={"width": "auto"})
        self.new_seed = widgets.Button(description="New seed", layout={"width": "auto"})
        self.status = widgets.Label()
        self.progress = widgets.FloatProgress(max=1, layout={"visibility": "hidden"})
        self.error = widgets.HTML(layout={"display": "none"})
        self.picture = widgets.HTML(_figure(chart, image))
        self._resetting = False

        for widget in self.inputs.values():
            widget.observe(self._moved, "value")
        self.reset.on_click(self._reset)
        self.new_seed.on_click(self._reseed)
        buttons = [self.reset, self.new_seed] if lab.seeded else [self.reset]
        self.box = widgets.VBox(
            [
                widgets.HTML(f"<strong>{html.escape(lab.title)}</strong>"),
                widgets.HBox(list(self.inputs.values()), layout={"flex_flow": "row wrap"}),
                widgets.HBox([*buttons, self.status, self.progress]),
                self.error,
                self.picture,
            ],
            layout={"max_width": _MAX_WIDTH},
        )
        self._rest()

    def values(self) -> dict[str, Any]:
        """Return the values that the controls show."""
        values = {name: widget.value for name, widget in self.inputs.items()}
        return values | {"seed": self.seed} if self.lab.seeded else values

    def run(self) -> None:
        """Rerun the lab and show its chart, or its error above the last chart, dimmed."""
        started = time.monotonic()
        self.status.value = "Running…"
        self.error.value, self.error.layout.display = "", "none"
        try:
            self._watch(None, self.lab.compute(self.values(), self._watch))
        except (Exception, KeyboardInterrupt) as error:
            message = html.escape("".join(traceback.format_exception_only(error)))
            style = "color: var(--jp-error-color1, #c00); white-space: pre-wrap; line-height: 1.4"
            self.error.value = f'<div role="alert" style="{style}">{message}</div>'
            self.error.layout.display = None
            self.picture.value = self.picture.value.replace("opacity: 1;", "opacity: 0.3;", 1)
        self._rest()
        for name, control in self.lab.controls.items():
            if isinstance(control, Slider):
                self.inputs[name].continuous_update = time.monotonic() - started < QUICK

    def _watch(self, fraction: float | None, chart: Chart | None) -> None:
        # Each change is a message to the browser, so the bar moves in steps.
        if fraction is not None and abs(fraction - self.progress.value) >= 0.05:
            self.progress.value, self.progress.layout.visibility = fraction, "visible"
        if chart is not None:
            self.picture.value = _figure(chart, png(chart.panels))

    def _rest(self) -> None:
        self.status.value = f"Seed {self.seed}" if self.lab.seeded else ""
        self.progress.value, self.progress.layout.visibility = 0, "hidden"
        now = self.values()
        for name, control in self.lab.controls.items():
            self.inputs[name].disabled = any(now[other] in v for other, v in control.idle.items())

    def _moved(self, change: Any) -> None:
        if not self._resetting:
            self.run()

    def _reseed(self, button: Any) -> None:
        self.seed += 1
        self.run()

    def _reset(self, button: Any) -> None:
        self._resetting = True
        for name, control in self.lab.controls.items():
            self.inputs[name].value = control.default
        self._resetting = False
        self.seed = 0
        self.run()


def _input(control: Control) -> Any:
    if isinstance(control, Moves):
        return MovesWidget(control)
    shared = {
        "value": control.default,
        "description": control.label,
        "style": {"description_width": "initial"},
        "layout": {
            "flex": f"0 1 {max(340, 240 + 7 * len(control.label))}px",
            "margin": "2px 16px 2px 2px",
        },
    }
    if isinstance(control, LogSlider):
        # FloatLogSlider works in exponents: it misses its own ends, and knows no whole numbers.
        stops = [(f"{v:,}" if control.whole else f"{v:g}", v) for v in _log_stops(control)]
        return widgets.SelectionSlider(options=stops, continuous_update=False, **shared)
    if isinstance(control, Slider):
        shared |= {"min": control.low, "max": control.high, "step": control.step}
        if control.whole:
            return widgets.IntSlider(readout_format=",d", continuous_update=False, **shared)
        places = max(map(_decimals, (control.low, control.high, control.default, control.step)))
        return widgets.FloatSlider(readout_format=f".{places}f", continuous_update=False, **shared)
    if isinstance(control, Choice):
        return widgets.Dropdown(options=control.options, **shared)
    return widgets.Checkbox(indent=False, **shared)


def _decimals(value: float) -> int:
    return max(0, -int(Decimal(f"{value:.4g}").as_tuple().exponent))


def _log_stops(slider: LogSlider) -> list[float]:
    """Return the values of a log slider: its ends, its default, and three-digit numbers between."""
    steps = math.ceil(math.log10(slider.high / slider.low) / slider.step)
    between = [float(f"{v:.3g}") for v in np.geomspace(slider.low, slider.high, steps + 1)]
    inside = {round(v) if slider.whole else v for v in between if slider.low < v < slider.high}
    return sorted(inside | {slider.low, slider.default, slider.high})


def _figure(chart: Chart, image: bytes) -> str:
    return (
        '<figure style="opacity: 1; margin: 0">'
        f'<img src="data:image/png;base64,{base64.b64encode(image).decode()}" '
        f'alt="{html.escape(chart.alt or chart.caption)}" style="display: block; width: 100%">'
        f'<figcaption style="line-height: 1.4">{html.escape(chart.caption)}</figcaption></figure>'
    )
