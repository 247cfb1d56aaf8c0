"""The matches that meet one adversary's rewards, and their regrets."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.engine.environment import Rewards
from omdp_lib.game.engine.match import Match
from omdp_lib.game.problem import Problem
from omdp_lib.game.protocol import CompileError, SettingError
from omdp_lib.game.results import Result


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say which learner it is that does not fit the problem."""
    try:
        yield
    except (SettingError, CompileError) as error:
        if not str(error).startswith(str(name)):
            error.args = (f"{name}: {error}",)
        raise


class Standings:
    """Plays `matches` on the same rewards, and compares them at the checkpoints `t`."""

    def __init__(
        self, problem: Problem, runs: int, seed: int, t: IntArray, matches: dict[str, Match]
    ) -> None:
        self.problem, self.seed, self.t, self.matches = problem, int(seed), t, matches
        adversaries = problem.adversary, getattr(problem.adversary, "means", None)
        self.sources = [Rewards(problem, one, runs, seed) for one in adversaries if one is not None]
        self.best: list[Array] = []

    def play(self, stops: list[int]) -> Iterator[int]:
        """Play the block of rounds up to the last of `stops`, and yield at each of them."""
        rewards, end = self.sources[0], stops[-1]
        for source in self.sources:
            source.extend(end)
        for stop in stops:
            # What needs no Python loop is cut less often, and runs ahead.
            ahead = end if self.problem.setting == "experts" else min(4 * stop, end)
            if rewards.blocks is None:
                ahead = stop
            for name, match in self.matches.items():
                if match.played < stop:
                    part = match.played, ahead if match.in_blocks else stop
                    drawn, *means = (source.part(*part) for source in self.sources)
                    with naming(name):
                        match.play(drawn, means[0] if means else None, self._ends(*part))
            if rewards.compared < stop:
                ends = self._ends(rewards.compared, ahead)
                best = [source.best(ahead, ends) for source in self.sources]
                if len(ends):
                    self.best.append(np.array(best))
            yield stop

    def _ends(self, first: int, stop: int) -> IntArray:
        return (self.t[(self.t > first) & (self.t <= stop)] - first).astype(np.intp)

    def results(self) -> dict[str, Result]:
        """Return each match's result, up to the last checkpoint that all have passed."""
        t = self.t[self.t <= min(match.played for match in self.matches.values())]
        best = np.concatenate(self.best, axis=2)[:, :, : len(t)]
        return {name: self._result(name, t, best) for name in self.matches}

    def _result(self, name: str, t: IntArray, best: Array) -> Result:
        match, problem, bound = self.matches[name], self.problem, self.matches[name].bound
        expected, realised, switches, pseudo = np.concatenate(match.scores, axis=1)[:, : len(t)]
        fees = problem.switching_cost * switches
        regret, bracket = _regret(best[0], expected - fees)
        known = len(best) > 1 and match.averaged
        pseudo_regret, pseudo_bracket = _regret(best[1], pseudo - fees) if known else (None, None)
        return Result(
            name=str(name),
            t=t,
            regret=regret,
            realised_regret=best[0, 1] - (realised - fees),
            pseudo_regret=pseudo_regret,
            reward=expected - fees,
            switches=None if problem.has_states else switches,
            bracket=bracket,
            pseudo_bracket=pseudo_bracket,
            bound=float(bound.value) if bound else None,
            bound_kind=bound.kind if bound else None,
            bound_curve=bound.anytime(t.astype(float)) if bound and bound.anytime else None,
            history=match.history.data,
            learner=match.learner(),
            problem=problem,
            seed=self.seed,
        )


def _regret(best: Array, reward: Array) -> tuple[Array, tuple[Array, Array] | None]:
    low, high = best - reward
    return high, None if (best[0] == best[1]).all() else (low, high)
