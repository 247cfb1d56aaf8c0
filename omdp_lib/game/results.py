"""What a game leaves behind, and how it is drawn."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.statistics import mean_interval
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.learner import Learner
from omdp_lib.game.problem import Problem
from omdp_lib.game.storage import archive, saving
from omdp_lib.view.chart import Chart
from omdp_lib.view.palette import DASHES, PALETTE
from omdp_lib.view.panel import Panel
from omdp_lib.view.rounding import rounded

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CURVES = {
    "regret": "Regret",
    "realised_regret": "Realised regret",
    "pseudo_regret": "Pseudo-regret",
    "reward": "Total reward",
    "switches": "Switches",
}
MISSING = {
    "switches": "a problem with states counts none",
    "pseudo_regret": "that needs an adversary that declares its means",
}


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """One learner's runs on one problem.

    Attributes
    ----------
    t
        The checkpoints: a few hundred round numbers, the last of them T.
    regret
        ``[checkpoint, run]``: the best fixed choice for the rounds so far, less `reward`.
    realised_regret
        The same with the rewards of the actions that were drawn.
    pseudo_regret
        The same as `regret` with the adversary's expected rewards in place of those that it drew,
        for the comparator too. None unless the adversary declares its ``means``.
    reward
        ``[checkpoint, run]``: the learner's total, net of switching costs. It averages over the
        engine's draw of the action, and in an episodic problem over the whole walk. In a
        continuing problem it averages over the whole walk only if the learner sets
        `ignores_trajectory` and the adversary is oblivious; otherwise it averages over the actions
        in the states that the run visited.
    switches
        ``[checkpoint, run]``: how often the drawn action changed. None if there are states.
    bracket, pseudo_bracket
        None if the comparator is exact. Otherwise a low and a high end for the regret, and for the
        pseudo-regret; `regret` and `pseudo_regret` are then the high ends.
    bound, bound_kind
        A theorem's bound at T and its kind (see `Bound`), or None if no theorem with known
        constants covers this adversary and these parameters.
    bound_curve
        The bound at each checkpoint, if the theorem holds at all times.
    history
        What `record` asked for, as arrays ``[t, ..., run]`` by name. Under ``"snapshot"`` is a
        dict of such arrays.
    learner
        The copy that played, as the last round left it. If it is not batched, the first run's.
        If it is `deterministic` and the runs shared their rewards, its run axis has length 1.
    seed
        The seed of the game.
    """

    name: str
    t: IntArray
    regret: Array
    realised_regret: Array
    reward: Array
    switches: Array | None
    bracket: tuple[Array, Array] | None
    bound: float | None
    bound_kind: str | None
    bound_curve: Array | None
    history: dict[str, Any]
    learner: Learner
    problem: Problem
    seed: int
    pseudo_regret: Array | None = None
    pseudo_bracket: tuple[Array, Array] | None = None

    @property
    def final_regret(self) -> Array:
        """The regret of each run after the last round."""
        return self.regret[-1]

    def panel(self, curve: str = "regret", **options: Any) -> Panel:
        """Return a panel of the mean regret over time. See `Results.panel` for the options."""
        return Results({self.name: self}).panel(curve, **options)

    def chart(self, curve: str = "regret", **options: Any) -> Chart:
        """Return that panel as a chart, with a caption."""
        return Results({self.name: self}).chart(curve, **options)

    def plot(self, curve: str = "regret", **options: Any) -> "Figure":
        """Draw that chart with matplotlib and return the figure."""
        return self.chart(curve, **options).plot()

    def save(self, path: archive.File, overwrite: bool = False) -> None:
        """Save it as `Results` of one learner. See `Results.save`."""
        Results({self.name: self}).save(path, overwrite)

    def __repr__(self) -> str:
        runs, mean = len(self.final_regret), self.final_regret.mean()
        text = f"{self.name}: regret {mean:.2f}"
        if self.bracket is not None:
            text = f"{self.name}: regret between {self.bracket[0][-1].mean():.2f} and {mean:.2f}"
        if runs > 1:
            text += f" ± {mean_interval(self.final_regret)[1] - mean:.2f} over {runs} runs"
        text += f" at T = {self.t[-1]}"
        return text if self.bound is None else f"{text}, bound {self.bound:.2f} ({self.bound_kind})"


class Results(Mapping[str, Result]):
    """Each learner's `Result`, by name. If loaded, `versions` says what computed them."""

    def __init__(
        self, results: Mapping[str, Result], versions: Mapping[str, str] | None = None
    ) -> None:
        self._results, self.versions = dict(results), versions

    def __getitem__(self, name: str) -> Result:
        return self._results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.values()))

    def panel(
        self, curve: str = "regret", band: str = "mean", bounds: bool = True, **options: Any
    ) -> Panel:
        """Return a panel with each learner's mean over the runs, against time.

        Parameters
        ----------
        curve
            ``"regret"``, ``"realised_regret"``, ``"pseudo_regret"``, ``"reward"`` or
            ``"switches"``.
        band
            ``"mean"`` shades a 95% confidence interval for the mean, ``"runs"`` the middle 90%
            of the runs, ``"none"`` nothing.
        bounds
            Whether to draw the theorems' bounds on regret: a triangle at T for one that needs
            the horizon, a dotted curve for one that holds at all times. A bound above the
            most that any learner can lose goes in the legend, unless the axis is logarithmic.
        **options
            Passed to `Panel`, such as ``title`` and ``xlog``.
        """
        validate.one_of("curve", curve, CURVES)
        validate.one_of("band", band, ("mean", "runs", "none"))
        problem = next(iter(self.values())).problem
        panel = Panel(**{"xlabel": problem.unit, "ylabel": CURVES[curve], **options})
        looks = styles([result.learner.color for result in self.values()])
        for (name, result), (color, dash) in zip(self.items(), looks, strict=True):
            values = getattr(result, curve)
            if values is None:
                raise ValueError(f"curve is {curve!r}, but {MISSING[curve]}")
            bracketed = result.bracket is not None and curve.endswith("regret")
            label = f"{name} (at most)" if bracketed else name
            bound = result.bound if bounds and curve.endswith("regret") else None
            if bound is not None and bound > _most_regret(problem) and not panel.ylog:
                label, bound = f"{label} (bound {rounded(bound, 2)}, vacuous)", None
            panel.line(result.t, values.mean(1), label, color, dash, _band(values, band))
            if bound is None:
                continue
            if result.bound_curve is None:
                panel.points(problem.T, bound, f"{name}: bound", color, "triangle")
            else:
                panel.line(result.t, result.bound_curve, f"{name}: bound", color, "dotted")
        return panel

    def chart(self, curve: str = "regret", band: str = "mean", **options: Any) -> Chart:
        """Return `panel` as a chart, with a caption that says what the band is."""
        panel = self.panel(curve, band, **options)
        runs = next(iter(self.values())).regret.shape[1]
        caption = f"{CURVES[curve]}, mean of {runs} runs." if runs > 1 else f"{CURVES[curve]}."
        if any(mark.get("band") for mark in panel.marks):
            shaded = "95% confidence intervals" if band == "mean" else "the middle 90% of the runs"
            caption += f" Bands show {shaded}."
        last = {name: getattr(result, curve)[-1].mean() for name, result in self.items()}
        ends = (f"{name} ends at {rounded(value, 4)}" for name, value in last.items())
        return Chart(panel, caption=caption, alt=f"{CURVES[curve]} over time: {'; '.join(ends)}.")

    def plot(self, curve: str = "regret", **options: Any) -> "Figure":
        """Draw `chart` with matplotlib and return the figure."""
        return self.chart(curve, **options).plot()

    def save(self, path: archive.File, overwrite: bool = False) -> None:
        """Save every array, the seed, the settings and the library's version, without pickle."""
        archive.write(path, saving.KIND, *saving.flatten(self, self.versions), overwrite)

    @classmethod
    def load(cls, path: archive.File) -> Self:
        """Return what `save` wrote. Each `learner` and `problem` holds settings, and no code."""
        return archive.read(path, {saving.KIND: cls._rebuild})

    @classmethod
    def _rebuild(cls, header: dict[str, Any], arrays: dict[str, Any]) -> Self:
        fields = saving.fields(header, arrays)
        return cls({name: Result(**one) for name, one in fields.items()}, header["versions"])


def styles(own: Sequence[str | None]) -> Iterator[tuple[str, str]]:
    """Give each learner its `own` colour, or else a free one. Dashes tell twins apart."""
    dashes = [dash for dash in DASHES if dash != "dotted"]
    used: list[str] = []
    for color in own:
        if color is None or used.count(color) == len(dashes):
            color = min(PALETTE, key=[*own, *used].count)
        yield color, dashes[used.count(color) % len(dashes)]
        used.append(color)


def _most_regret(problem: Problem) -> float:
    return problem.T * (math.prod(problem.steps) + problem.switching_cost)


def _band(values: Array, band: str) -> tuple[Array, Array] | None:
    if band == "none" or (values == values[:, :1]).all():
        return None
    low, high = mean_interval(values) if band == "mean" else np.quantile(values, [0.05, 0.95], 1)
    return low, high
