"""Write all that a paper needs from a report into one folder."""

import io
import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omdp_lib.bench.reports import figure, layouts, statistics
from omdp_lib.bench.reports.cells import METRICS
from omdp_lib.bench.reports.frames import Frames
from omdp_lib.bench.reports.table import escape
from omdp_lib.game.storage import archive

if TYPE_CHECKING:
    from pandas import DataFrame

REPORT = "report.npz"

_FIGURE = r"""\begin{figure}[htbp]
\centering
\includegraphics[width=\linewidth]{%s.pdf}
\caption{%s}
\end{figure}
"""


def write_folder(report: Frames, folder: archive.File) -> None:
    """Do what `Report.export` describes. If it fails, it leaves no file behind."""
    path = Path(folder)
    if path.exists() and (path.is_file() or any(path.iterdir())):
        raise FileExistsError(f"{path} exists and is not an empty folder: choose another name")
    with ExitStack() as undo:
        for name, data in chain(_sheets(report), _tables(report), _figures(report)):
            archive.write_bytes(path / name, data)
            undo.callback((path / name).unlink)
        # It comes last, so that a folder that holds it is whole, even after a kill.
        report.save(path / REPORT)
        undo.pop_all()


def _sheets(report: Frames) -> Iterator[tuple[str, bytes]]:
    import pandas

    metrics = [m for m in METRICS if any(m in cell.values for cell in report.cells)]
    runs = report.settings["runs"]
    supported = [q for q in (0.9, 0.95, 0.99) if runs >= statistics.runs_needed(q)]
    sheets = {
        "runs": [report.frame()],
        "summary": [report.summary(metric) for metric in metrics],
        "paired": [report.paired(name, metric) for name in report.own for metric in metrics],
        "exponents": [report.exponents(metric) for metric in metrics],
        "quantiles": [report.quantiles(q) for q in supported],
        "tuning": [report.tuning()],
        "left_out": [report.left_out()],
    }
    for name, parts in sheets.items():
        if filled := [frame for frame in parts if len(frame)]:
            yield f"{name}.csv", csv(pandas.concat(filled))


def _tables(report: Frames) -> Iterator[tuple[str, bytes]]:
    for suite, instances in report.suites.items():
        yield f"{suite}.tex", layouts.table(report, suite, "regret", None).latex().encode()
        for k, instance in enumerate(instances, 1):
            slug = re.sub(r"[^a-z0-9]+", "-", layouts.short(instance).lower()).strip("-")[:40]
            table = layouts.table(report, instance, "regret", None)
            yield f"{suite}-{k}-{slug}.tex", table.latex().encode()


def _figures(report: Frames) -> Iterator[tuple[str, bytes]]:
    import matplotlib

    for suite in report.suites:
        chart, image = figure.chart(report, suite, "regret", None), io.BytesIO()
        # Many publishers refuse the Type 3 fonts that matplotlib embeds by default.
        with matplotlib.rc_context({"pdf.fonttype": 42}):
            figure.plot(report, suite, chart).savefig(image, format="pdf")
        yield f"{suite}.pdf", image.getvalue()
        yield f"{suite}-caption.txt", chart.caption.encode()
        yield f"{suite}-figure.tex", (_FIGURE % (suite, escape(chart.caption))).encode()


def csv(frame: "DataFrame") -> bytes:
    """Return CSV in which no text can be taken for a formula, a number or a date."""

    def text(value: Any) -> Any:
        risky = isinstance(value, str) and value and not value[0].isalpha()
        return f"'{value}" if risky else value

    # The byte-order mark tells Excel that the file is UTF-8.
    return frame.map(text).to_csv(index=False).encode("utf-8-sig")
