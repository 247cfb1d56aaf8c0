"""What matplotlib is given to draw, and where it ends up on the page."""

import io

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from omdp_lib import Chart, Panel
from omdp_lib.view.draw import DPI, WIDTH, draw, png
from omdp_lib.view.draw_arrows import Arrows
from omdp_lib.view.palette import PALETTE

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def drawn(*panels):
    figure = draw(panels)
    FigureCanvasAgg(figure).draw()
    return figure


def colour_at(figure, x, y):
    column, row = figure.axes[0].transData.transform((x, y))
    pixels = np.asarray(figure.canvas.buffer_rgba())
    return pixels[len(pixels) - 1 - int(row), int(column), :3] / 255


def shows(figure, x, y, colour, strength=1.0):
    expected = 1 - strength * (1 - np.array(to_rgb(colour)))
    return np.allclose(colour_at(figure, x, y), expected, atol=0.03)


def test_each_mark_lands_where_its_data_say():
    panel = Panel(xlim=(0, 10), ylim=(-5, 10))
    panel.line([0, 3], [7, 7], color="red", band=([6, 6], [9, 9]))
    panel.points(5, 8, color="green", marker="square")
    panel.bars([1, 3, 5], [3, np.nan, -3], color="blue")
    panel.region([7, 9, 9, 7], [1, 1, 4, 4], color="indigo")
    figure = drawn(panel)
    colour = {name: shades[0] for name, shades in PALETTE.items()}
    assert shows(figure, 1.5, 7, colour["red"])
    assert shows(figure, 1.5, 8.5, colour["red"], 0.18)
    assert shows(figure, 5, 8, colour["green"])
    assert shows(figure, 1.3, 2.7, colour["blue"]) and shows(figure, 5, -2.7, colour["blue"])
    assert shows(figure, 1.5, 2.7, "white") and shows(figure, 3, 1, "white")
    assert shows(figure, 8.5, 3, colour["indigo"], 0.18)


def test_a_lone_point_of_a_line_is_visible():
    figure = drawn(Panel().line([0, 1, 2], [np.nan, 1, np.nan], color="blue"))
    assert shows(figure, 1, 1, PALETTE["blue"][0])


def test_row_zero_of_a_heat_map_is_at_the_bottom():
    figure = drawn(Panel().heat([[0, np.nan], [1, 0.5]], "Scale", x=(0, 20)))
    viridis = mpl.colormaps["viridis"]
    assert shows(figure, 5, 0, viridis(0.0)) and shows(figure, 5, 1, viridis(1.0))
    assert shows(figure, 15, 0, "#f2f2f2")
    assert figure.axes[1].get_ylabel() == "Scale"


def test_panel_options_reach_the_axes():
    logs = Panel("Title", "x", "y", xlog=True, ylog=True, xlim=(1, 100)).line([1, 9], [1, 9])
    named = Panel(xticks=["a", "b"], yticks=["c"], equal=True).heat([[0, 1]])
    first, second, third = drawn(logs, named, Panel(axes=False).text(3, 4, "word")).axes[:3]
    assert (first.get_title("left"), first.get_xlabel(), first.get_ylabel()) == ("Title", "x", "y")
    assert (first.get_xscale(), first.get_yscale(), first.get_xlim()) == ("log", "log", (1, 100))
    assert [label.get_text() for label in second.get_xticklabels()] == ["a", "b"]
    assert second.get_aspect() == 1
    assert not third.axison and third.get_xlim()[0] < 3 < third.get_xlim()[1]


def test_the_tick_at_zero_is_zero():
    for low in np.linspace(-0.9, -0.1, 9):
        ax = draw([Panel().line([0, 1], [low, low + 1])]).axes[0]
        assert "0" in [label.get_text() for label in ax.get_yticklabels()]


def test_text_is_never_read_as_mathematics():
    bad = r"_$\nonsense{$"
    lines = Panel(bad, bad, bad, xticks=[bad], yticks=[bad]).line([0], [0], bad).text(0, 0, bad)
    shaded = Panel().heat([[1]], bad, text=[[bad]]).graph([0], [0], [], [bad], [1], bad)
    assert drawn(lines, shaded).axes[0].get_legend().get_texts()[0].get_text() == bad


@pytest.mark.parametrize(("panels", "rows"), [(1, 1), (2, 1), (3, 1), (4, 2), (7, 3)])
def test_panels_wrap_and_legends_cover_nothing(panels, rows):
    panel = Panel("A title")
    for k in range(6):
        panel.line([0, 1], [0, k], "Follow the leader" * (1 + k // 5))
    figure = drawn(*[panel] * panels)
    assert len({round(ax.get_position().y0, 3) for ax in figure.axes}) == rows
    for ax in figure.axes:
        legend = ax.get_legend().get_window_extent()
        assert legend.x1 <= figure.bbox.x1 and legend.y1 <= figure.bbox.y1
        assert not any(legend.overlaps(other.bbox) for other in figure.axes)
        assert not legend.overlaps(ax._left_title.get_window_extent())


def test_arrows_run_from_rim_to_rim_and_through_no_node():
    edges = [(0, 1, 0.1), (1, 0, 0.2), (0, 2, 0.3), (1, 1, 0.4), (2, 3, 1)]
    x, y = [0, 1, 2, 2], [0, 0, 0, 500]
    ax = drawn(Panel(axes=False).graph(x, y, edges)).axes[0]
    (arrows,) = ax.findobj(Arrows)
    centres = ax.transData.transform(np.c_[x, y]) @ [1, 1j]
    radius = np.sqrt(ax.collections[0].get_sizes()[0]) / 2 * DPI / 72
    for (i, j, _), curve in zip(edges, arrows.curves(DPI / 72), strict=True):
        assert abs(curve[0] - centres[i]) == pytest.approx(radius, abs=2)
        assert abs(curve[-1] - centres[j]) == pytest.approx(radius, abs=2)
        assert np.abs(curve[:, None] - centres).min() >= radius


@pytest.mark.parametrize(
    "panel",
    [
        Panel(),
        Panel(xlog=True, ylog=True),
        Panel(xlim=(0, 1)).text(500, 0, "Out of sight"),
        Panel().bars([0], [np.nan]).region([np.nan], [0]).heat([[np.nan]], text=[[""]]),
        Panel().graph([np.nan, 0, 0], [0, 0, 0], [(0, 1, 1), (1, 2, 1)], values=[np.nan, 1, 1]),
        Panel(ylog=True).line([1, 2], [0, 1], band=([-1, -1], [1, 2])).rule(y=0.5),
        Panel(xticks=[f"Stock {k}" for k in range(500)]).bars(range(500), range(500)),
        Panel(xticks=[""] * 300, ylim=(0, None)).bars(range(300), range(300)),
    ],
)
def test_awkward_data_are_drawn_without_complaint(panel):
    assert imread(io.BytesIO(png([panel]))).shape[1] == WIDTH * DPI


def test_drawing_leaves_matplotlib_as_it_was():
    figures, settings = pyplot.get_fignums(), dict(mpl.rcParams)
    png([Panel().line([0, 1], [0, 1], "a")])
    assert pyplot.get_fignums() == figures and dict(mpl.rcParams) == settings


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_a_script_can_show_or_save_a_plot(tmp_path, suffix):
    figure = Chart(Panel().graph([0, 1], [0, 1], [(0, 1, 1)], values=[0, 1])).plot()
    assert pyplot.gcf() is figure
    figure.savefig(tmp_path / f"chart.{suffix}", bbox_inches="tight")
    pyplot.close(figure)
    assert (tmp_path / f"chart.{suffix}").stat().st_size > 1000
