"""Write all that a paper needs from a report into one folder."""

import io
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omdp_lib.bench.reports import figure, layouts, rows, statistics
from omdp_lib.bench.reports.cells import METRICS, Cells
from omdp_lib.bench.reports.table import escape
from omdp_lib.game.storage import archive

if TYPE_CHECKING:
    from pandas import DataFrame


def require_empty(folder: archive.File) -> Path:
    """Return `folder`, if writing there can replace nothing."""
    path = Path(folder)
    if path.exists() and (path.is_file() or any(path.iterdir())):
        raise FileExistsError(f"{path} exists and is not an empty folder: choose another name")
    return path


def write_folder(report: Cells, folder: archive.File) -> None:
    """Do what `Report.export` describes."""
    import matplotlib
    import pandas

    path = require_empty(folder)
    report.save(path / "report.npz")
    metrics = [m for m in METRICS if any(m in cell.values for cell in report.cells)]
    sheets = {
        "runs": [rows.runs(report)],
        "summary": [rows.summary(report, metric) for metric in metrics],
        "paired": [rows.paired(report, name, metric) for name in report.own for metric in metrics],
        "exponents": [rows.exponents(report, metric) for metric in metrics],
        "tuning": [rows.tuning(report)],
        "left_out": [rows.left_out(report)],
    }
    supported = [
        q for q in (0.9, 0.95, 0.99) if report.settings["runs"] >= statistics.runs_needed(q)
    ]
    sheets["quantiles"] = [rows.quantiles(report, q, "realised_regret") for q in supported]
    for name, parts in sheets.items():
        if filled := [frame for frame in map(rows.frame, parts) if len(frame)]:
            archive.write_bytes(path / f"{name}.csv", csv(pandas.concat(filled)))

    for suite, instances in report.suites.items():
        layouts.table(report, suite, "regret", None).save(path / f"{suite}.tex")
        for k, instance in enumerate(instances, 1):
            slug = re.sub(r"[^a-z0-9]+", "-", layouts.short(instance).lower()).strip("-")[:40]
            table = layouts.table(report, instance, "regret", None)
            table.save(path / f"{suite}-{k}-{slug}.tex")
        chart, image = figure.chart(report, suite, "regret", None), io.BytesIO()
        # Many publishers refuse the Type 3 fonts that matplotlib embeds by default.
        with matplotlib.rc_context({"pdf.fonttype": 42}):
            figure.plot(report, suite, chart).savefig(image, format="pdf")
        archive.write_bytes(path / f"{suite}.pdf", image.getvalue())
        archive.write_bytes(path / f"{suite}-caption.txt", chart.caption.encode())
        lines = [
            r"\begin{figure}[htbp]",
            r"\centering",
            rf"\includegraphics[width=\linewidth]{{{suite}.pdf}}",
            rf"\caption{{{escape(chart.caption)}}}",
            r"\end{figure}",
        ]
        archive.write_bytes(path / f"{suite}-figure.tex", "\n".join([*lines, ""]).encode())


def csv(frame: "DataFrame") -> bytes:
    """Return CSV in which no text can be taken for a formula, a number or a date."""

    def text(value: Any) -> Any:
        risky = isinstance(value, str) and value and not value[0].isalpha()
        return f"'{value}" if risky else value

    # The byte-order mark tells Excel that the file is UTF-8.
    return frame.map(text).to_csv(index=False).encode("utf-8-sig")
