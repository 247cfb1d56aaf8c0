"""A lab: a function from parameters to a chart, with a control for each parameter."""

import inspect
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from omdp_lib.core import progress, validate
from omdp_lib.view.chart import Chart
from omdp_lib.view.controls import Control

LabFunction: TypeAlias = Callable[..., Chart | Iterator[Chart]]

Watcher: TypeAlias = Callable[[float | None, Chart | None], None]
"""Takes the fraction done and a partial chart; either may be None. It raises to abandon a run."""

PREVIEW_EVERY = 0.4
"""Seconds between partial charts. A quicker lab draws once, unless it yields."""

MAX_SEED = 2**31 - 1


class Lab:
    """What the `lab` decorator makes. Show it to get controls, or call it to get a chart."""

    def __init__(self, function: LabFunction, controls: Mapping[str, Control]) -> None:
        self.function = function
        self.controls = dict(controls)
        self.name = function.__name__
        self.title = " ".join((inspect.getdoc(function) or self.name.replace("_", " ")).split())
        parameters = set(inspect.signature(function).parameters)
        self.seeded = "seed" in parameters
        for name, control in controls.items():
            if not isinstance(control, Control):
                raise ValueError(f"{name} is {control!r}, but it must be a control such as Slider")
            for other, values in control.idle.items():
                validate.one_of(f"what {name} is idle for", other, sorted(set(controls) - {name}))
                for value in values:
                    controls[other].check(other, value)
        if parameters - {"seed"} != set(controls):
            raise ValueError(
                f"{self.name} takes {sorted(parameters)}, but its controls are {sorted(controls)}: "
                "each parameter other than seed needs one control"
            )

    @property
    def defaults(self) -> dict[str, Any]:
        """The values at which the lab opens."""
        values = {name: control.default for name, control in self.controls.items()}
        return values | {"seed": 0} if self.seeded else values

    def to_dict(self) -> dict[str, Any]:
        """Return the lab's title and controls as data that JSON can carry."""
        return {
            "name": self.name,
            "title": self.title,
            "controls": [{"name": name, **c.to_dict()} for name, c in self.controls.items()],
            "seeded": self.seeded,
            "maxSeed": MAX_SEED,
        }

    def fitting(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return the defaults, overridden by those of `values` that the controls allow."""
        kept = self.defaults
        for name, value in values.items():
            with suppress(ValueError):
                self._checked({name: value})
                kept[name] = value
        return kept

    def __call__(self, **values: Any) -> Chart:
        """Return the chart for these values, with defaults for the others."""
        return self.compute(values, lambda fraction, chart: None, previews=False)

    def compute(self, values: Mapping[str, Any], watch: Watcher, previews: bool = True) -> Chart:
        """Return the chart for `values`, and tell `watch` of progress and partial charts."""
        yields = inspect.isgeneratorfunction(self.function)
        started = shown = time.monotonic()
        waiting: progress.Preview | None = None
        chart: Any = None

        def offer(fraction: float | None, preview: progress.Preview | None) -> None:
            """A partial chart that comes too soon waits for the next report that is late enough."""
            nonlocal shown, waiting
            waiting = preview or waiting
            # A lab's own first chart has the final layout, so it can come sooner without a flicker.
            pause = PREVIEW_EVERY / 2 if chart is not None and shown == started else PREVIEW_EVERY
            if previews and waiting and time.monotonic() - shown > pause:
                watch(fraction, waiting())
                shown, waiting = time.monotonic(), None
            else:
                watch(fraction, None)

        def listen(fraction: float, preview: progress.Preview | None) -> None:
            """The runs of a lab that yields are only parts, shown until it has its own chart."""
            offer(None if yields else fraction, preview if chart is None else None)

        with progress.listening(listen):
            returned: Any = self.function(**self._checked(values))
            for chart in returned if yields else [returned]:
                if not isinstance(chart, Chart):
                    break
                if yields:
                    offer(None, lambda chart=chart: chart)  # type: ignore[misc]
        if not isinstance(chart, Chart):
            raise ValueError(f"{self.name} gave a {type(chart).__name__}, but a lab gives a Chart")
        return chart

    def _checked(self, values: Mapping[str, Any]) -> dict[str, Any]:
        checked = self.defaults
        for name, value in (checked | dict(values)).items():
            if validate.one_of(f"a parameter of {self.name}", name, checked) == "seed":
                checked[name] = validate.count(name, value, 0, MAX_SEED)
            else:
                checked[name] = self.controls[name].check(name, value)
        return checked

    def __repr__(self) -> str:
        return f"<Lab: {self.title}>"

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """Run the lab at its defaults. It gets widgets, unless it is shown for the site."""
        from omdp_lib.view import display
        from omdp_lib.view.draw import png

        with display.failing_the_cell():
            chart = self()
            image = png(chart.panels)
            spec = self.to_dict() | {"source": display.cell_text(self.function)}
            bundle = display.mime_bundle(repr(self), chart.to_dict(), image, spec)
            if display.building_the_book():
                return bundle
            from omdp_lib.view.widgets import LabWidget

            return display.with_widget(bundle, LabWidget(self, chart, image).box)


def lab(**controls: Control) -> Callable[[LabFunction], Lab]:
    """Turn a function that returns a `Chart` into a lab, with a control for each parameter.

    The function's docstring is the lab's title. A parameter called ``seed`` needs no control:
    it gets a "New seed" button. While a slow lab runs, it shows the regret so far. To show
    something else, ``yield`` ever more complete charts; the last one is the result.

    Examples
    --------
    >>> import omdp_lib as om
    >>> @om.lab(slope=om.Slider(0.0, 2.0, 1.0, "Slope"))
    ... def ramp(slope):
    ...     "How steep is the line?"
    ...     return om.Chart(om.Panel().line([0, 1], [0, slope]))
    >>> ramp(slope=2).panels[0].marks[0]["y"]
    [0.0, 2.0]
    """
    return lambda function: Lab(function, controls)
