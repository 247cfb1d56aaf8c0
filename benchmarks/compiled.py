"""Time ``backend="jax"`` through ``om.run``, with its compiling, against river and against numpy.

``python -m benchmarks.compiled exp3`` runs one of the parts `exp3`, `mdps` and `memory`.
"""

import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np

import omdp_lib as om
from benchmarks.experts import river_exp3
from benchmarks.timing import seconds, table

T = 10**6
SAMPLE = 3000
"""The slower side plays so many rounds. Its time for a round does not depend on the horizon."""

STEPS = 4 * 10**6
"""A game in an MDP is shortened to this many rounds, over all its runs."""


def step(learner: om.Learner, problem: om.Problem, runs: int, backend: str) -> float:
    """Return the seconds for one round of one run."""
    play = partial(om.run, learner, problem, runs, backend=backend)
    return seconds(play, 1 if backend == "jax" else 2) / (problem.T * runs)


def exp3() -> None:
    rows = []
    for A, horizon in [(10, T), (3, T // 10), (100, T // 10)]:
        coins = om.instances.coins(horizon, A)
        array = coins.sample()
        river = seconds(partial(river_exp3, array[: 10 * SAMPLE].tolist()), 5) / (10 * SAMPLE)
        for source, rewards in [("one array", array), ("drawn per run", coins)]:
            problem = om.Experts(rewards, "bandit")
            ratios = [river / step(om.Exp3(), problem, runs, "jax") for runs in (1, 32, 256)]
            rows.append([A, horizon, source, *ratios])
    header = ["A", "T", "rewards", "1 run", "32 runs", "256 runs"]
    table("Compiled Exp3: river's time for a step over ours", header, rows)


def episodic(feedback: str, X: int, horizon: int) -> om.Problem:
    mdp = om.instances.random_layered([1] + [(X - 1) // 3] * 3, 2)
    return om.Episodic(mdp, om.instances.drifting(horizon, (X, 2)), feedback)


def continuing(feedback: str, X: int, horizon: int) -> om.Problem:
    rng = np.random.default_rng(0)
    mdp, rivals = om.MDP(rng.dirichlet(np.ones(X), (X, 2))), list(rng.integers(2, size=(16, X)))
    return om.Continuing(mdp, om.instances.drifting(horizon, (X, 2)), feedback, policies=rivals)


IN_MDPS: dict[str, tuple[om.Learner, Callable[[int, int], om.Problem]]] = {
    "Hedge in every state": (om.PerState(om.Hedge()), partial(episodic, "full")),
    "AdaHedge in every state": (om.PerState(om.AdaHedge()), partial(episodic, "full")),
    "BanditOSSP": (om.BanditOSSP(), partial(episodic, "bandit")),
    "O-REPS": (om.OREPS(), partial(episodic, "full")),
    "O-REPS, bandit": (om.OREPS(), partial(episodic, "bandit")),
    "MDP-E": (om.MDPE(), partial(continuing, "full")),
    "MDP-Exp3": (om.MDPExp3(), partial(continuing, "bandit")),
}


def mdps() -> None:
    for X, steps in [(10, STEPS), (31, STEPS // 20)]:
        rows = []
        for name, (learner, problem) in IN_MDPS.items():
            row: list[object] = [name]
            for runs in (1, 32):
                plain = step(learner, problem(X, SAMPLE), runs, "numpy")
                compiled = step(learner, problem(X, min(steps // 4, steps // runs)), runs, "jax")
                row += [1e6 * compiled, plain / compiled]
            rows.append(row)
        header = ["learner", "1 run, µs", "numpy over it", "32 runs, µs", "numpy over it"]
        table(f"Compiled learners on {X} states: one round of one run", header, rows)


def peak_megabytes(horizon: int) -> float:
    """Return the most memory that this process has held, after a compiled game."""
    step(om.Exp3(), om.Experts(om.instances.coins(horizon, 10), "bandit"), 32, "jax")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def memory() -> None:
    horizons = T // 100, T // 10, T
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        peaks = list(fresh.map(peak_megabytes, horizons))
    rows = [[n, peak, peak / peaks[0]] for n, peak in zip(horizons, peaks, strict=True)]
    table("Compiled Exp3, 32 runs: peak memory", ["T", "MB", "over the first"], rows)


if __name__ == "__main__":
    parts = {"memory": memory, "exp3": exp3, "mdps": mdps}
    for part in sys.argv[1:] or parts:
        parts[part]()
