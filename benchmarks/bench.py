"""Time a sweep against the bare games that it plays, and count how often its intervals cover."""

import tempfile
import time
from collections.abc import Callable

import numpy as np
from scipy import stats

import omdp_lib as om
from benchmarks.timing import seconds, table
from omdp_lib.bench.reports import statistics
from omdp_lib.bench.reports.statistics import Estimate

HORIZONS = (250, 500, 1000, 2000)
LEARNERS = (om.Exp3, om.Exp3IX, om.UCB, om.TsallisINF)
RUNS, REPEATS = 40, 2000


def coins(T: int) -> om.Experts:
    return om.Experts(om.instances.coins(T, 8), "bandit")


def sweep(**options: object) -> om.bench.Report:
    usual: dict = {"horizons": HORIZONS, "baselines": (), "switches": None, "quiet": True}
    return om.bench.sweep(LEARNERS, om.bench.Instance("coins", coins), **usual | options)


def kept() -> None:
    with tempfile.TemporaryDirectory() as folder:
        sweep(folder=folder)


def elapsed(work: Callable[[], object]) -> float:
    """Return the wall time of a second call, when the workers have started."""
    work()
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def speed() -> None:
    bare = seconds(lambda: [om.run(one(), coins(T), RUNS) for one in LEARNERS for T in HORIZONS])
    with tempfile.TemporaryDirectory() as folder:
        sweep(folder=folder)
        rows = [
            ["A sweep", seconds(sweep) / bare],
            ["With the switching comparator", seconds(lambda: sweep(switches=3)) / bare],
            ["Keeping each batch on disk", seconds(kept) / bare],
            ["Resumed with nothing left to play", seconds(lambda: sweep(folder=folder)) / bare],
        ]
    table("Processor time, over that of the same calls of om.run", ["Work", "Ratio"], rows)
    ratio = elapsed(sweep) / elapsed(lambda: sweep(n_jobs=2))
    table("Wall time", ["Workers", "Times as fast as one"], [[2, ratio]])


def tally(name: str, found: list[Estimate], truth: float) -> list[object]:
    given = [one for one in found if one.low is not None and one.high is not None]
    right = np.array([one.low <= truth <= one.high for one in given])
    flagged = np.array([bool(one.note) for one in given])
    return [name, *(f"{100 * x.mean():.1f}%" for x in (right, flagged, ~right & ~flagged))]


def coverage() -> None:
    rng, shape = np.random.default_rng(0), (REPEATS, RUNS)
    # On fair coins any two learners have the same expected regret.
    fair = om.Experts(om.instances.experts_lower_bound(50, 4))
    games = om.compare({"a": om.Hedge(), "b": om.FollowTheLeader()}, fair, REPEATS * RUNS)
    gaps = (games["a"].final_regret - games["b"].final_regret).reshape(shape)
    means = [
        ("Paired difference, Hedge and the leader on fair coins", gaps, 0),
        ("Mean, exponential runs", rng.exponential(size=shape), 1),
        ("Mean, a disaster in 3% of runs", 1.0 * (rng.random(shape) < 0.03), 0.03),
    ]
    rows = [tally(name, [statistics.mean(x) for x in runs], mu) for name, runs, mu in means]
    tails = [statistics.quantile(x, 0.9) for x in rng.lognormal(0, 2, shape)]
    rows.append(tally("90% quantile, log-normal runs", tails, stats.lognorm(2).ppf(0.9)))
    for name, k in (("exponential", 1), ("gamma(10)", 10)):
        runs = rng.gamma(k, size=(REPEATS, 4, RUNS)) * np.sqrt(HORIZONS)[:, None]
        found = [statistics.exponent(HORIZONS, list(x)) for x in runs]
        rows.append(tally(f"Exponent, {name} runs", found, 0.5))
    header = ["Interval", "Covers", "Flagged", "Misses unflagged"]
    table(f"{REPEATS} experiments of {RUNS} runs", header, rows)


if __name__ == "__main__":
    speed()
    coverage()
