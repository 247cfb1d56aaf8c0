"""`run` and `compare`: the loop that every learner and every setting shares."""

import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from omdp_lib.core import memory, progress, validate
from omdp_lib.core.sampling import Streams
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.adversary import Adaptive, Oblivious
from omdp_lib.game.engine.match import Match
from omdp_lib.game.engine.players import Copies, require_learner
from omdp_lib.game.engine.workers import parallel_calls, require_jobs
from omdp_lib.game.learner import Learner
from omdp_lib.game.problem import Problem
from omdp_lib.game.protocol import SettingError
from omdp_lib.game.results import Result, Results
from omdp_lib.game.storage.history import RECORDABLE, recorded_shapes

BLOCK_FLOATS = 2**18
"""The rewards of a block of rounds hold about this many numbers, so that they stay in cache."""

BLOCK_ROUNDS = 1024
"""A block has at most this many rounds, so that progress is reported often."""

EARLY_REPORTS = (2, 8, 32, 64, 128, 256, 512)
"""Progress is also reported after these rounds, since a slow learner's first block is a long wait.
They are fixed, and not set by a clock, because where sums are cut affects their rounding."""

CHECKPOINTS = 300


def run(
    learner: Learner, problem: Problem, runs: int = 1, seed: int = 0, record: Collection[str] = ()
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

    Examples
    --------
    >>> import omdp_lib as om
    >>> result = om.run(om.Hedge(), om.Experts(om.instances.alternating(10_000)))
    >>> print(f"{result.final_regret[0]:.1f} <= {result.bound:.1f}")
    29.7 <= 58.9
    """
    name = require_learner("learner", learner).name
    return compare({name: learner}, problem, runs, seed, record)[name]


def compare(
    learners: Mapping[str, Learner],
    problem: Problem,
    runs: int = 1,
    seed: int = 0,
    record: Collection[str] = (),
    n_jobs: int = 1,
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
    if not isinstance(problem, Problem):
        raise ValueError(
            f"problem has type {type(problem).__name__}, but it must be a problem "
            "such as om.Experts(rewards)"
        )
    runs = validate.count("runs", runs)
    if not isinstance(record, Collection):
        raise ValueError(f"record is {record!r}, but it must be a list of names from {RECORDABLE}")
    record = (record,) if isinstance(record, str) else tuple(record)
    _require_memory(problem, runs, record, len(learners))
    if require_jobs(n_jobs) != 1 and len(learners) > 1:
        return _in_parallel(learners, problem, runs, seed, record, n_jobs)

    matches = {}
    for name, learner in learners.items():
        with _naming(name):
            matches[name] = Match(learner, problem, runs, seed, record)
    if isinstance(problem.adversary, Adaptive):
        tables = [_Table(problem, runs, seed, {name: match}) for name, match in matches.items()]
    else:
        tables = [_Table(problem, runs, seed, matches)]
    t = checkpoints(problem.T)

    def results() -> Results:
        return Results({name: one for table in tables for name, one in table.results(t).items()})

    rounds = block_rounds(problem, runs)
    quick = problem.setting == "experts" and all(match.in_blocks for match in matches.values())
    early = () if quick else EARLY_REPORTS
    with progress.reporting(problem.T, problem.unit.lower()) as report:
        for begin in range(0, problem.T, rounds):
            end = min(begin + rounds, problem.T)
            stops = [*(stop for stop in early if begin < stop < end), end]
            for stop, *_ in zip(*(table.play(begin, stops, t) for table in tables), strict=True):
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
) -> Results:
    # The runs of one learner draw from one batched stream, so they stay together.
    calls = [partial(_alone, *named, problem, runs, seed, record) for named in learners.items()]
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


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """Say which learner it is that does not fit the problem."""
    try:
        yield
    except SettingError as error:
        if not str(error).startswith(str(name)):
            error.args = (f"{name}: {error}",)
        raise


def block_rounds(problem: Problem, runs: int) -> int:
    """Return how many rounds the adversary is asked for at a time."""
    return max(1, min(BLOCK_ROUNDS, BLOCK_FLOATS // problem.round_floats(runs)))


def checkpoints(T: int) -> IntArray:
    """Return a few hundred rounds up to `T`, well spread on a linear and on a logarithmic axis."""
    if T <= CHECKPOINTS:
        return np.arange(1, T + 1, dtype=np.int64)
    even = np.linspace(0, T, CHECKPOINTS * 2 // 3 + 1)[1:]
    early = np.geomspace(1, T, CHECKPOINTS // 3)
    return np.unique(np.concatenate([even, early]).round().astype(np.int64))


class _Table:
    """One adversary, its comparator, and the matches that meet its rewards."""

    def __init__(self, problem: Problem, runs: int, seed: int, matches: dict[str, Match]) -> None:
        self.problem, self.runs, self.seed, self.matches = problem, runs, int(seed), matches
        self.comparator = problem.comparator()
        self.best: list[Array] = []
        self.compared = 0
        self.blocks = None
        if isinstance(problem.adversary, Oblivious):
            self.blocks = problem.adversary.blocks(Streams.from_seed(seed).adversary, runs)

    def play(self, begin: int, stops: list[int], t: IntArray) -> Iterator[int]:
        """Play the block of rounds up to the last of `stops`, and yield at each of them."""
        adaptive, end = self.blocks is None, stops[-1]
        if self.blocks is None:
            rewards = np.empty((*self.problem.shape, end - begin, self.runs))
        else:
            rewards = self.blocks(begin, end).view()
            rewards.flags.writeable = False

        def part(first: int, stop: int) -> tuple[Array, IntArray]:
            ends = (t[(t > first) & (t <= stop)] - first).astype(np.intp)
            return rewards[..., first - begin : stop - begin, :], ends

        for stop in stops:
            # What needs no Python loop is cut less often, and runs ahead.
            ahead = stop if adaptive else min(4 * stop, end)
            if self.problem.setting == "experts" and not adaptive:
                ahead = end
            for name, match in self.matches.items():
                if match.played < stop:
                    until = ahead if match.in_blocks else stop
                    with _naming(name):
                        match.play(*part(match.played, until), adaptive=adaptive)
            if self.compared < stop:
                self._compare(*part(self.compared, ahead))
            yield stop

    def _compare(self, rewards: Array, ends: IntArray) -> None:
        best = self.comparator(rewards, ends)
        self.compared += rewards.shape[-2]
        if len(ends):
            self.best.append(np.broadcast_to(best, (2, len(ends), self.runs)))

    def results(self, t: IntArray) -> dict[str, Result]:
        t = t[t <= min(match.played for match in self.matches.values())]
        low, high = np.concatenate(self.best, axis=1)[:, : len(t)]
        return {name: self._result(name, t, low, high) for name in self.matches}

    def _result(self, name: str, t: IntArray, low: Array, high: Array) -> Result:
        match, problem = self.matches[name], self.problem
        expected, realised, switches = np.concatenate(match.scores, axis=1)[:, : len(t)]
        fees = problem.switching_cost * switches
        reward = expected - fees
        bound, learner = match.bound, match.learner
        return Result(
            name=str(name),
            t=t,
            regret=high - reward,
            realised_regret=high - (realised - fees),
            reward=reward,
            switches=None if problem.has_states else switches,
            bracket=None if (low == high).all() else (low - reward, high - reward),
            bound=float(bound.value) if bound else None,
            bound_kind=bound.kind if bound else None,
            bound_curve=bound.anytime(t.astype(float)) if bound and bound.anytime else None,
            history=match.history.data,
            learner=learner.copies[0] if isinstance(learner, Copies) else learner,
            problem=problem,
            seed=self.seed,
        )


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
