"""One pair of axes and the marks on it, kept as plain data that JSON can carry."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import validate
from omdp_lib.view.palette import DASHES, MARKERS, PALETTE, SCHEMES


def _numbers(name: str, values: Any, **axes: int | None) -> list[Any]:
    """Return nested lists of floats, with None for NaN and infinities, which are not drawn."""
    array = validate.floats(name, values)
    validate.shaped(name, array, **axes)
    return np.where(np.isfinite(array), array, np.array(None)).tolist()


def _xy(x: ArrayLike, y: ArrayLike) -> dict[str, list[Any]]:
    xs = _numbers("x", np.atleast_1d(x), i=None)
    return {"x": xs, "y": _numbers("y", np.atleast_1d(y), i=len(xs))}


def _shading(values: ArrayLike, scheme: str, limits: Sequence[float] | None) -> dict[str, Any]:
    """Return a colour scale. A diverging one is centred on zero unless `limits` say otherwise."""
    validate.one_of("scheme", scheme, SCHEMES)
    if limits is None:
        shown = np.ma.masked_invalid(np.asarray(values, float)).compressed()
        low, high = (shown.min(), shown.max()) if shown.size else (0, 1)
        reach = max(abs(low), abs(high)) or 1
        limits = (-reach, reach) if scheme == "diverging" else (low, high + (high == low))
    return {"scheme": scheme, "limits": _numbers("limits", limits, end=2)}


@dataclass
class Panel:
    """A plot. Each method adds a mark and returns the panel, so that calls chain.

    Labels are plain text: write ``η``, not LaTeX. A mark with a `label` enters the legend.
    A `color` is a name: blue, orange, green, red, purple, sky, indigo, olive, grey or ink.
    Left out, it is the first of these that the panel does not use yet.

    Parameters
    ----------
    title, xlabel, ylabel
        The text above, below and beside the plot.
    xlog, ylog
        Whether the axis is logarithmic.
    xlim, ylim
        The two ends of the axis. By default it covers the marks.
    xticks, yticks
        Names for the positions 0, 1, 2, ... on the axis, for bars and heat maps.
    equal
        Whether a unit has the same length on both axes.
    axes
        False hides axes and grid, for drawings such as graphs.

    Examples
    --------
    >>> panel = Panel(xlabel="Round", ylabel="Regret").line([1, 2], [0.5, 0.7], "Hedge")
    >>> panel.marks[0]["color"]
    'blue'
    """

    title: str = ""
    xlabel: str = ""
    ylabel: str = ""
    xlog: bool = False
    ylog: bool = False
    xlim: Sequence[float] | None = None
    ylim: Sequence[float] | None = None
    xticks: Sequence[str] | None = None
    yticks: Sequence[str] | None = None
    equal: bool = False
    axes: bool = True
    marks: list[dict[str, Any]] = field(default_factory=list, repr=False)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        label: str = "",
        color: str | None = None,
        dash: str = "solid",
        band: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> Self:
        """Add a line (solid, dashed, dotted or dashdot), shaded between ``band=(low, high)``."""
        xy = _xy(x, y)
        ends = None if band is None else _numbers("band", band, end=2, i=len(xy["x"]))
        dash = validate.one_of("dash", dash, DASHES)
        return self._add("line", label, **xy, color=self._color(color), dash=dash, band=ends)

    def points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        label: str = "",
        color: str | None = None,
        marker: str = "dot",
    ) -> Self:
        """Add points, each a dot, triangle, square or cross."""
        marker = validate.one_of("marker", marker, MARKERS)
        return self._add("points", label, **_xy(x, y), color=self._color(color), marker=marker)

    def bars(
        self,
        x: ArrayLike,
        y: ArrayLike,
        label: str = "",
        color: str | None = None,
        width: float = 0.8,
    ) -> Self:
        """Add bars from 0 to `y`, centred on `x`. Shift `x` and narrow them to group series."""
        width = validate.positive("width", width)
        return self._add("bars", label, **_xy(x, y), color=self._color(color), width=width)

    def region(self, x: ArrayLike, y: ArrayLike, label: str = "", color: str | None = None) -> Self:
        """Add a translucent polygon with these corners."""
        return self._add("region", label, **_xy(x, y), color=self._color(color))

    def rule(
        self, x: float | None = None, y: float | None = None, label: str = "", color: str = "grey"
    ) -> Self:
        """Add a thin dashed line across the panel: vertical at `x`, or horizontal at `y`."""
        if (x is None) == (y is None):
            raise ValueError(f"a rule takes either x or y, but x is {x!r} and y is {y!r}")
        axis, at = ("y", y) if x is None else ("x", x)
        at = validate.number(axis, at)
        return self._add("rule", label, axis=axis, at=at, color=self._color(color))

    def text(self, x: float, y: float, text: str, color: str = "ink") -> Self:
        """Write `text` centred on a point."""
        at = {"x": validate.number("x", x), "y": validate.number("y", y)}
        return self._add("text", "", **at, text=str(text), color=self._color(color))

    def heat(
        self,
        z: ArrayLike,
        label: str = "",
        x: Sequence[float] | None = None,
        y: Sequence[float] | None = None,
        scheme: str = "sequential",
        limits: Sequence[float] | None = None,
        text: Sequence[Sequence[str]] | None = None,
    ) -> Self:
        """Add a heat map of ``z[row, column]``, with row 0 at the bottom.

        `label` names the colour scale, which is sequential or diverging and spans `limits`.
        `x` and `y` are the outer edges ``(low, high)``; by default cells are centred on
        0, 1, 2, ... ``text[row][column]`` is written in the cells.
        """
        cells = _numbers("z", z, row=None, column=None)
        rows, columns = len(cells), len(cells[0])
        words = None if text is None else np.asarray(text, str)
        if words is not None:
            validate.shaped("text", words, row=rows, column=columns)
        return self._add(
            "heat",
            label,
            z=cells,
            x=_numbers("x", (-0.5, columns - 0.5) if x is None else x, end=2),
            y=_numbers("y", (-0.5, rows - 0.5) if y is None else y, end=2),
            text=None if words is None else words.tolist(),
            **_shading(z, scheme, limits),
        )

    def graph(
        self,
        x: ArrayLike,
        y: ArrayLike,
        edges: Sequence[tuple[int, int, float]],
        names: Sequence[str] | None = None,
        values: ArrayLike | None = None,
        label: str = "",
        scheme: str = "sequential",
        limits: Sequence[float] | None = None,
    ) -> Self:
        """Add nodes at `x`, `y` and arrows ``(from, to, weight)`` between them.

        A weight, in [0, 1], sets the arrow's thickness. Short `names` are written in the nodes,
        and `values` colour them on a scale as in `heat`.
        """
        xy = _xy(x, y)
        n = len(xy["x"])
        arrows = [
            [
                validate.count(f"edges[{k}][0]", i, 0, n - 1),
                validate.count(f"edges[{k}][1]", j, 0, n - 1),
                validate.number(f"edges[{k}][2]", round(weight, 9), 0, 1),
            ]
            for k, (i, j, weight) in enumerate(edges)
        ]
        words = np.asarray([""] * n if names is None else names, str)
        validate.shaped("names", words, node=n)
        return self._add(
            "graph",
            label,
            **xy,
            edges=arrows,
            names=words.tolist(),
            values=None if values is None else _numbers("values", values, node=n),
            **_shading([] if values is None else values, scheme, limits),
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the panel as plain data."""
        data = dict(vars(self))
        for axis in "xy":
            ends, ticks = data[f"{axis}lim"], data[f"{axis}ticks"]
            data[f"{axis}lim"] = None if ends is None else _numbers(f"{axis}lim", ends, end=2)
            data[f"{axis}ticks"] = None if ticks is None else [str(tick) for tick in ticks]
        return data | {flag: bool(data[flag]) for flag in ("xlog", "ylog", "equal", "axes")}

    def _color(self, color: str | None) -> str:
        if color is not None:
            return validate.one_of("color", color, PALETTE)
        used = [mark.get("color") for mark in self.marks]
        return min(PALETTE, key=used.count)

    def _add(self, kind: str, label: str, **data: Any) -> Self:
        self.marks.append({"kind": kind, "label": str(label), **data})
        return self
