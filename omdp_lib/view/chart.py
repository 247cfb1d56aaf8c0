"""A figure as plain data, which matplotlib and the website both know how to draw."""

from typing import TYPE_CHECKING, Any, Self

from omdp_lib.view.panel import Panel

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Chart:
    """Panels side by side, with a caption. A notebook shows a chart that ends a cell.

    Parameters
    ----------
    *panels
        The plots, from left to right. They wrap on a narrow page.
    caption
        Plain text below the figure, saying what is drawn.
    alt
        What the figure shows, for a reader who cannot see it.
    """

    def __init__(self, *panels: Panel, caption: str = "", alt: str = "") -> None:
        if not panels or not all(isinstance(panel, Panel) for panel in panels):
            raise ValueError(f"panels is {panels!r}, but a Chart takes one or more Panel objects")
        self.panels = list(panels)
        self.caption = caption
        self.alt = alt

    def describe(self, caption: str, alt: str) -> Self:
        """Set the caption and the alternative text, and return the chart."""
        self.caption, self.alt = caption, alt
        return self

    def to_dict(self) -> dict[str, Any]:
        """Return the chart as data that JSON can carry."""
        panels = [panel.to_dict() for panel in self.panels]
        return {"panels": panels, "caption": self.caption, "alt": self.alt}

    def plot(self) -> "Figure":
        """Draw the chart on a new pyplot figure, and return the figure.

        A notebook shows it once. In a script, call its ``savefig``, or ``pyplot.show()``.
        """
        from matplotlib import pyplot

        from omdp_lib.view.draw import ChartFigure, draw

        return draw(self.panels, pyplot.figure(FigureClass=ChartFigure, facecolor="white"))

    def __repr__(self) -> str:
        return f"<Chart: {self.caption or f'{len(self.panels)} panel(s)'}>"

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        from omdp_lib.view.display import failing_the_cell, mime_bundle
        from omdp_lib.view.draw import png

        with failing_the_cell():
            return mime_bundle(repr(self), self.to_dict(), png(self.panels))
