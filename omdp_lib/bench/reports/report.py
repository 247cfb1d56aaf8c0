"""What a sweep returns: the runs, with their tables and figures, and how to load them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from omdp_lib.bench.reports import export, figure, layouts
from omdp_lib.bench.reports.cells import KIND
from omdp_lib.bench.reports.frames import Frames
from omdp_lib.bench.reports.table import Table
from omdp_lib.game.results import Results
from omdp_lib.game.storage import archive, saving
from omdp_lib.view.chart import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Report(Frames):
    """The runs of a sweep. Printing it gives a table for each suite.

    A `metric` is ``"regret"``, which averages over the engine's draws, ``"realised_regret"``,
    ``"pseudo_regret"`` or ``"switching_regret"``. Intervals are 95% intervals, each taken alone.
    In a DataFrame, a number that cannot be given is missing, and the column ``note`` says why.

    Attributes
    ----------
    settings
        The runs, seed, switches, tuning runs and back end; the `versions` that computed the
        numbers; and how many batches were ``played`` and ``reused``.
    learners, problems
        By name, each learner's parameters and fingerprint, and each instance's setting.
    cells
        A `Cell` for each learner, instance and horizon, with its seeds.
    notes, failures
        What the sweep has to say, and the errors of those that crashed or gave a bad distribution.
    """

    def table(self, name: str | None = None, metric: str = "regret", T: int | None = None) -> Table:
        """Return the table of a suite, or the fuller one of an instance, at the longest horizon.

        `name` may be left out if the report has only one suite.
        """
        return layouts.table(self, name, metric, T)

    def chart(
        self, name: str | None = None, metric: str = "regret", learners: Iterable[str] | None = None
    ) -> Chart:
        """Return regret against the horizon, with a panel for each instance of a suite, or for one.

        By default it shows your own `learners`, and the five baselines of best mean rank.
        """
        return figure.chart(self, name, metric, learners)

    def plot(
        self, name: str | None = None, metric: str = "regret", learners: Iterable[str] | None = None
    ) -> "Figure":
        """Return that chart as a matplotlib figure with one legend. Save it as PDF or SVG."""
        return figure.plot(self, name, self.chart(name, metric, learners))

    def export(self, folder: archive.File) -> None:
        """Fill a new or empty `folder` with the report, CSV files, LaTeX tables and PDF figures."""
        export.write_folder(self, folder)

    def __repr__(self) -> str:
        return layouts.overview(self)


def load(path: archive.File) -> Any:
    """Return the `Report`, or the `Results` of `compare`, that was saved at `path`."""
    builders: dict[str, Any] = {KIND: Report._rebuild, saving.KIND: Results._rebuild}
    return archive.read(path, builders)
