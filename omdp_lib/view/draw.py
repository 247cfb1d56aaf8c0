"""Draw a chart with matplotlib: the figure, its axes and its legends."""

import io
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import imsave
from matplotlib.ticker import Formatter, LogLocator, MaxNLocator, NullLocator

from omdp_lib.view.draw_marks import FONT, INK, LETTER, PLAIN, draw_mark
from omdp_lib.view.panel import Panel

WIDTH = 7.6
"""Inches across a figure, which is about the width of the book's text."""

DPI = 150

_ROW_HEIGHT = {1: 3.7, 2: 3.3, 3: 2.8}
_FRAME, _GRID = "#999999", "#e8e8e8"


class ChartFigure(Figure):
    """A figure that a notebook shows exactly once, whether or not pyplot knows of it."""

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        if self.canvas.manager is not None:
            from matplotlib import pyplot

            # Otherwise the inline backend would show it again when the cell ends.
            pyplot.close(self)
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=DPI)
        return {"image/png": image.getvalue()}, {"image/png": {"width": 96 * self.get_figwidth()}}


def draw(panels: Sequence[Panel], figure: Figure | None = None) -> Figure:
    """Draw `panels` on an empty `figure`, or on a new one of which pyplot knows nothing."""
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    figure = ChartFigure(dpi=DPI, facecolor="white") if figure is None else figure
    figure.set_layout_engine("constrained", h_pad=0.07, wspace=0.04, hspace=0.03)
    grid = figure.add_gridspec(rows, columns)
    # The room that a panel's marks can count on, in points.
    room = (72 * WIDTH / columns - 50, 72 * _ROW_HEIGHT[columns] - 55)

    height = rows * _ROW_HEIGHT[columns]
    for row in range(rows):
        beside = [panel.to_dict() for panel in panels[row * columns : (row + 1) * columns]]
        axes = [figure.add_subplot(grid[row, column]) for column in range(len(beside))]
        legends = [_panel(ax, panel, room) for ax, panel in zip(axes, beside, strict=True)]
        height += max(legends) / 72
        for ax, panel in zip(axes, beside, strict=True):
            title = _wrap(panel["title"], room[0] / 1.15)
            style = {**PLAIN, "fontsize": FONT + 1, "fontweight": "bold"}
            ax.set_title(title, loc="left", y=1, pad=7 + max(legends), **style)
    figure.set_size_inches(WIDTH, height)
    return figure


def png(panels: Sequence[Panel]) -> bytes:
    """Return the drawing of `panels` as a PNG file, `WIDTH` inches wide at `DPI`."""
    # Unlike savefig, this draws once and takes no settings from the reader's rcParams.
    canvas = FigureCanvasAgg(draw(panels))
    canvas.draw()
    image = io.BytesIO()
    imsave(image, canvas.buffer_rgba(), format="png", dpi=DPI, origin="upper")
    return image.getvalue()


def _panel(ax: Axes, panel: dict[str, Any], room: tuple[float, float]) -> float:
    """Draw all of a panel but its title, and return the height of its legend in points."""
    ax.set_facecolor("white")
    if panel["xlog"]:
        ax.set_xscale("log", nonpositive="mask")
    if panel["ylog"]:
        ax.set_yscale("log")
    entries: dict[tuple[str, str], list[Any]] = {}
    for mark in panel["marks"]:
        handle = draw_mark(ax, mark, room)
        if handle is not None and mark["label"]:
            entries.setdefault((mark["label"], mark["color"]), []).append(handle)
    ax.autoscale_view()
    if panel["equal"]:
        ax.set_aspect("equal")
    ax.set(**{key: panel[key] for key in ("xlim", "ylim") if panel[key]})
    if panel["axes"]:
        _frame(ax, panel, room)
    else:
        ax.set_axis_off()
    labels = [label for label, _ in entries]
    return _legend(ax, [tuple(handles) for handles in entries.values()], labels, room[0])


def _frame(ax: Axes, panel: dict[str, Any], room: tuple[float, float]) -> None:
    heat = any(mark["kind"] == "heat" for mark in panel["marks"])
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set(color=_FRAME, visible=not heat)
    ax.tick_params(which="both", color=_FRAME, labelcolor=INK, labelsize=FONT - 1)
    ax.set_axisbelow(True)
    for name, axis, length in (("x", ax.xaxis, room[0]), ("y", ax.yaxis, room[1])):
        axis.set_label_text(_wrap(panel[f"{name}label"], length + 20), **PLAIN)
        names = panel[f"{name}ticks"]
        if names:
            _name_ticks(axis, names, length)
        elif panel[f"{name}log"]:
            _log_ticks(axis)
        else:
            whole = all(_is_whole(mark, name) for mark in panel["marks"])
            bins = max(3, min(7, int(length / (50 if name == "x" else 30))))
            axis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole))
            axis.set_major_formatter(_Numbers())
        axis.grid(False)
        if not heat and not names:
            axis.grid(True, color=_GRID, linewidth=0.7)


def _is_whole(mark: dict[str, Any], axis: str) -> bool:
    """Tell whether a mark counts things along `axis`, so that a tick at 0.5 would mean nothing."""
    if mark["kind"] == "heat":
        cells = len(mark["z"][0] if axis == "x" else mark["z"])
        return bool(mark[axis][1] - mark[axis][0] == cells)
    if axis == "y" or mark["kind"] in ("rule", "text"):
        return axis == "x"
    return len(mark["x"]) > 2 and all(x is None or x % 1 == 0 for x in mark["x"])


class _Numbers(Formatter):
    """Ticks written in full, with no offset or common factor hidden in a corner."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:,.10g}".replace("-", "−")

    def format_ticks(self, values: list[float]) -> list[str]:
        # The tick at zero can come out of the locator as 1e-17.
        noise = 1e-12 * max(map(abs, values), default=0)
        return [self(value if abs(value) > noise else 0) for value in values]


def _power(value: float, position: int | None = None) -> str:
    if 1e-3 <= value < 1e5:
        return _Numbers()(value)
    return "10" + str(round(math.log10(value))).translate(
        str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
    )


def _log_ticks(axis: Any) -> None:
    """Label a logarithmic axis in plain text: typeset powers take longer than all the rest."""
    low, high = sorted(axis.get_view_interval())
    decades = math.log10(high / low)
    if decades < 1:
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 3) if decades < 2 else (1,), numticks=7))
    axis.set_major_formatter(_Numbers() if decades < 2 else _power)
    axis.set_minor_locator(NullLocator())


def _name_ticks(axis: Any, names: list[str], length: float) -> None:
    """Name the positions 0, 1, 2, ...; break or slant names that collide, and thin out a crowd."""
    every = math.ceil(len(names) * FONT / length)
    shown = names[::every]
    slant = {}
    if axis.axis_name == "x":
        each = length / len(shown)
        if LETTER * max(map(len, " ".join(shown).split()), default=0) <= each:
            shown = [_wrap(name, each) for name in shown]
        else:
            slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axis.set_ticks(range(0, len(names), every), shown, parse_math=False, usetex=False, **slant)


def _legend(ax: Axes, handles: list[Any], labels: list[str], width: float) -> float:
    """Put the legend above the axes, where it can cover nothing, and return its height."""
    if not handles:
        return 0
    key = 3.4 * FONT
    labels = [_wrap(label, width - key + 20) for label in labels]
    widths = [key + 0.9 * LETTER * max(map(len, label.split("\n"))) for label in labels]

    def split(items: list[Any], rows: int) -> list[Any]:
        """Fill columns as matplotlib does: the first ones take one more."""
        return np.array_split(items, math.ceil(len(items) / rows))

    fitting = (n for n in range(1, len(labels)) if sum(map(max, split(widths, n))) <= width - 10)
    columns = split(labels, next(fitting, len(labels)))
    legend = ax.legend(
        handles,
        [""] * len(labels),  # matplotlib would drop a label that starts with an underscore
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=len(columns),
        frameon=False,
        fontsize=FONT - 1,
        borderpad=0,
        borderaxespad=0.5,
        handlelength=1.9,
        handletextpad=0.5,
        columnspacing=1.3,
        labelspacing=0.35,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, color=INK, parse_math=False, usetex=False)
    lines = max(sum(label.count("\n") + 1 for label in column) for column in columns)
    return 1.35 * (FONT - 1) * lines + 3


def _wrap(text: str, width: float) -> str:
    return "\n".join(textwrap.fill(line, max(1, int(width / LETTER))) for line in text.split("\n"))
