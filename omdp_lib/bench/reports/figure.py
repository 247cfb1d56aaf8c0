"""Regret against the horizon, in which every point is a game of its own."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from omdp_lib.bench.reports.cells import METRICS, Cells
from omdp_lib.bench.reports.layouts import short, title, uncompiled
from omdp_lib.core import validate
from omdp_lib.game.results import styles
from omdp_lib.view.chart import Chart
from omdp_lib.view.panel import Panel

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RIVALS = 5


def chart(report: Cells, name: str | None, metric: str, learners: Iterable[str] | None) -> Chart:
    """Return the chart that `Report.chart` describes."""
    report.require(metric, report.instances(name))
    curves = {one: _curves(report, one, metric) for one in report.instances(name)}
    curves = {one: lines for one, lines in curves.items() if lines}
    present = [n for n in report.learners if any(n in lines for lines in curves.values())]
    caption = (
        f"{title(report, metric)}. Each point is the mean of {report.settings['runs']} runs of a "
        "separate game, and bands or bars are 95% intervals."
    )
    caption += uncompiled(report, list(curves))
    if learners is None:
        rivals = [n for n in present if n not in report.own]
        best = sorted(rivals, key=lambda n: _rank(n, curves))[:RIVALS]
        shown = [n for n in present if n in report.own or n in best]
        if len(best) < len(rivals):
            caption += f" Of {len(rivals)} baselines, the {RIVALS} of best mean rank are drawn."
    else:
        listed = [learners] if isinstance(learners, str) else list(learners)
        shown = [validate.one_of("an entry of learners", n, present) for n in listed]
    failed = {c.learner for c in report.cells if c.instance in curves and c.failed}
    if missing := [n for n in report.learners if n in failed and n in (*shown, *report.own)]:
        caption += f" Games in which a learner failed have no point: {', '.join(missing)}."
    colors = {n: report.learners[n]["color"] for n in shown}
    if report.own[0] in colors and not colors[report.own[0]]:
        colors[report.own[0]] = "ink"
    looks = dict(zip(colors, styles(list(colors.values())), strict=True))

    panels = []
    for instance, lines in curves.items():
        # The user's own come last, and so lie on top.
        drawn = {n: lines[n] for n in sorted(shown, key=report.own.__contains__) if n in lines}
        upper = any(c.bracketed(metric) for n in drawn for c in report.series(instance, n))
        positive = all((low > 0).all() for _, _, low, _ in drawn.values())
        ylabel = METRICS[metric] + " (at most)" * upper
        panel = Panel(short(instance), "Horizon T", ylabel, xlog=True, ylog=positive)
        lone = all(len(T) == 1 for T, *_ in drawn.values())
        for k, (n, (T, mean, low, high)) in enumerate(drawn.items()):
            label = n + " (tuned)" * report.learners[n]["tuned"]
            if len(T) > 1:
                panel.line(T, mean, label, *looks[n], band=(low, high))
            else:
                # One point has no band. Bars stand side by side, so that none hides another.
                T = T * 1.02 ** (lone * (k - (len(drawn) - 1) / 2))
                panel.line([*T, *T], [*low, *high], label, *looks[n])
            panel.points(T, mean, color=looks[n][0], marker="square" if n in report.own else "dot")
        panels.append(panel)
    if not all(panel.ylog for panel in panels):
        caption += " The regret axis is linear where an interval reaches 0, and else logarithmic."
    least = (f"{min(c, key=_order(c).__getitem__)} on {short(one)}" for one, c in curves.items())
    return Chart(*panels, caption=caption, alt=f"Regret by horizon. Least: {'; '.join(least)}.")


def _curves(report: Cells, instance: str, metric: str) -> dict[str, Any]:
    """Return each learner's horizons, means and the two ends of their intervals."""
    curves = {}
    for name in report.learners:
        cells = [cell for cell in report.series(instance, name) if metric in cell.values]
        if cells:
            curves[name] = np.array([(c.T, *c.mean(metric)[:3]) for c in cells]).T
    return curves


def _rank(name: str, curves: dict[str, dict[str, Any]]) -> float:
    """Return a learner's mean rank at the last horizon, over the instances that it played."""
    orders = [_order(lines) for lines in curves.values() if name in lines]
    return float(np.mean([sum(key < order[name] for key in order.values()) for order in orders]))


def _order(lines: dict[str, Any]) -> dict[str, tuple[float, float]]:
    """Return keys that sort by the last mean. A curve that stops early comes after the others."""
    return {name: (-T[-1], mean[-1]) for name, (T, mean, _, _) in lines.items()}


def plot(report: Cells, name: str | None, chart: Chart) -> "Figure":
    """Draw the `chart` of `name` with one legend for all panels, and a tick at each horizon."""
    from matplotlib.ticker import NullLocator

    from omdp_lib.view.draw import draw
    from omdp_lib.view.draw_marks import FONT, draw_mark

    instances = report.instances(name)
    played = {cell.T for cell in report.cells if cell.instance in instances}
    bare = [replace(p, marks=[mark | {"label": ""} for mark in p.marks]) for p in chart.panels]
    figure = draw(bare)
    keys = {}
    for ax, panel in zip(figure.axes, chart.panels, strict=True):
        x = [T for mark in panel.marks for T in mark["x"]]
        horizons = [T for T in sorted(played) if x and min(x) <= T <= max(x)]
        if len(horizons) <= 5:
            ax.set_xticks(horizons, [f"{T:,.0f}" for T in horizons])
            ax.xaxis.set_minor_locator(NullLocator())
        for line in ax.lines:
            line.set_markersize(3.5)
        for mark in (mark for mark in panel.marks if mark["label"]):
            keys[mark["label"]] = draw_mark(ax, mark | {"x": [], "y": [], "band": None}, (0, 0))
    columns = max(1, min(len(keys), 6, 100 // (max(map(len, keys), default=0) + 7)))
    legend = figure.legend(
        list(keys.values()),
        [""] * len(keys),  # matplotlib would drop a label that starts with an underscore
        loc="outside upper center",
        ncols=columns,
        frameon=False,
        fontsize=FONT - 1,
    )
    for text, label in zip(legend.get_texts(), keys, strict=True):
        text.set(text=label, parse_math=False, usetex=False)
    panels = len(chart.panels)
    height = figure.get_figheight() * (0.8 if panels > 2 else 1) + 0.25 * -(-len(keys) // columns)
    figure.set_figheight(height)
    return figure
