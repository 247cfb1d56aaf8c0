"""`run` and `compare`: the loop that every learner and every setting shares."""

import importlib.util
import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from omdp_lib.core import memory, progress, validate
from omdp_lib.core.loops import Loop
from omdp_lib.core.types import IntArray
from omdp_lib.game.adversary import Adaptive
from omdp_lib.game.engine.environment import block_rounds
from omdp_lib.game.engine.match import Match
from omdp_lib.game.engine.players import require_learner
from omdp_lib.game.engine.standings import Standings, naming
from omdp_lib.game.engine.workers import parallel_calls, require_jobs
from omdp_lib.game.learner import Learner
from omdp_lib.game.problem import Problem, require_problem
from omdp_lib.game.results import Result, Results
from omdp_lib.game.storage.history import RECORDABLE, recorded_shapes

EARLY_REPORTS = (2, 8, 32, 64, 128, 256, 512)
"""Progress is also reported after these rounds, since a slow learner's first block is a long wait.
They are fixed, and not set by a clock, because where sums are cut affects their rounding."""

CHECKPOINTS = 300
BACKENDS = ("numpy", "jax")


def run(
    learner: Learner,
    problem: Problem,
    runs: int = 1,
    seed: int = 0,
    record: Collection[str] = (),
    backend: str = "numpy",
) -> Result:
    """Let a copy of `learner` play `problem`, and return the `Result`.

    Parameters
    ----------
    learner
        An instance of a `Learner`. It is left untouched.
    problem
        A problem such as `Experts`, `Episodic`, `Continuing`, `Combinatorial` or `Changing`.
    runs
        The number of independent repetitions.
    seed
        Fixes all randomness.
    record
        What to keep from every round, in ``result.history``: any of ``"action"``, ``"state"``,
        ``"reward"``, ``"rewards"``, ``"policy"`` and ``"snapshot"``.
    backend
        ``"jax"`` compiles the rounds, which takes a second or so and pays on long games. It plays
        the same game, up to rounding. What it cannot compile raises a `CompileError`.

    Examples
    --------
    >>> import omdp_lib as om
    >>> result = om.run(om.Hedge(), om.Experts(om.instances.alternating(10_000)))
    >>> print(f"{result.final_regret[0]:.1f} <= {result.bound:.1f}")
    29.7 <= 58.9
    """
    name = require_learner("learner", learner).name
    return compare({name: learner}, problem, runs, seed, record, 1, backend)[name]


def compare(
    learners: Mapping[str, Learner],
    problem: Problem,
    runs: int = 1,
    seed: int = 0,
    record: Collection[str] = (),
    n_jobs: int = 1,
    backend: str = "numpy",
) -> Results:
    """Let several learners, given by name, play the same rewards, and return their `Results`.

    The other arguments are those of `run`, and each learner gets the result that `run` would give.
    `n_jobs` shares the learners among that many of joblib's workers, or all cores if it is -1.
    The numbers do not depend on it.
    """
    if not isinstance(learners, Mapping) or not learners:
        raise ValueError(f"learners is {learners!r}, but it must be a dict from names to learners")
    for name, learner in learners.items():
        require_learner(f"learners[{name!r}]", learner)
    require_problem(problem)
    loop = loop_of(backend)
    runs = validate.count("runs", runs)
    if not isinstance(record, Collection):
        raise ValueError(f"record is {record!r}, but it must be a list of names from {RECORDABLE}")
    record = (record,) if isinstance(record, str) else tuple(record)
    _require_memory(problem, runs, record, len(learners))
    if require_jobs(n_jobs) != 1 and len(learners) > 1:
        return _in_parallel(learners, problem, runs, seed, record, n_jobs, backend)

    matches = {}
    for name, learner in learners.items():
        with naming(name):
            matches[name] = Match(learner, problem, runs, seed, record, loop)
    adaptive = isinstance(problem.adversary, Adaptive)
    groups = [{name: match} for name, match in matches.items()] if adaptive else [matches]
    t = checkpoints(problem.T)
    tables = [Standings(problem, runs, seed, t, group) for group in groups]

    def results() -> Results:
        return Results({name: one for table in tables for name, one in table.results().items()})

    rounds = block_rounds(problem, runs)
    quick = problem.setting == "experts" and all(match.in_blocks for match in matches.values())
    early = (loop.warm_up,) if loop.warm_up else () if quick else EARLY_REPORTS
    with progress.reporting(problem.T, problem.unit.lower()) as report:
        for begin in range(0, problem.T, rounds):
            end = min(begin + rounds, problem.T)
            stops = [*(stop for stop in early if begin < stop < end), end]
            for stop, *_ in zip(*(table.play(stops) for table in tables), strict=True):
                preview = (lambda: results().chart()) if stop < problem.T else None
                report(stop / problem.T, preview)
    return results()


def _in_parallel(
    learners: Mapping[str, Learner],
    problem: Problem,
    runs: int,
    seed: int,
    record: Collection[str],
    n_jobs: int,
    backend: str,
) -> Results:
    # The runs of one learner draw from one batched stream, so they stay together.
    calls = [
        partial(_alone, *named, problem, runs, seed, record, 1, backend)
        for named in learners.items()
    ]
    done = {}
    with progress.reporting(len(calls), "learner") as report:
        for index, result in parallel_calls(calls, n_jobs):
            done[index] = replace(result, problem=problem)
            report(len(done) / len(calls), None)
    return Results({name: done[index] for index, name in enumerate(learners)})


def _alone(name: str, learner: Learner, *game: Any) -> Result:
    """Return one learner's result without the problem, which the caller already has."""
    nothing: Any = None
    return replace(compare({name: learner}, *game)[name], problem=nothing)


def loop_of(backend: str) -> type[Loop[Any]]:
    """Return the kind of loop that `backend` names, or raise if it is not at hand."""
    if validate.one_of("backend", backend, BACKENDS) == "numpy":
        return Loop
    if importlib.util.find_spec("jax") is None:
        raise ImportError("backend='jax' needs JAX: run pip install jax")
    from omdp_lib.game.compiler.loop import CompiledLoop

    return CompiledLoop


def checkpoints(T: int) -> IntArray:
    """Return a few hundred rounds up to `T`, well spread on a linear and on a logarithmic axis."""
    if T <= CHECKPOINTS:
        return np.arange(1, T + 1, dtype=np.int64)
    even = np.linspace(0, T, CHECKPOINTS * 2 // 3 + 1)[1:]
    early = np.geomspace(1, T, CHECKPOINTS // 3)
    return np.unique(np.concatenate([even, early]).round().astype(np.int64))


def _require_memory(problem: Problem, runs: int, record: Collection[str], learners: int) -> None:
    kept = sum(math.prod(shape) for shape in recorded_shapes(problem, record).values())
    if isinstance(problem.adversary, Adaptive):
        kept += 2 * math.prod(problem.steps)
    working = 10 * math.prod(problem.shape) + 12 * min(problem.T, CHECKPOINTS)
    memory.require(
        learners * runs * (problem.T * kept + working),
        f"playing T = {problem.T:,} with runs = {runs:,}",
        "lower T or runs, or record less" if kept else "lower runs",
    )
