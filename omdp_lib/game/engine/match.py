"""One learner playing one problem, a block of rounds at a time, with its score."""

import copy
from collections.abc import Collection
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.sampling import Streams
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.adversary import Adaptive
from omdp_lib.game.engine.players import bound_of, law_of, started
from omdp_lib.game.learner import Learner
from omdp_lib.game.problem import Outcome, Problem, RunningTotal
from omdp_lib.game.protocol import Observation
from omdp_lib.game.storage.history import History

SHORTEST_TRIAL = 6
"""A trial has as many steps as have been played per pair and run, which is about how long counts
take to double. Fewer than this are quicker one at a time."""


class Match:
    """The state of a game in progress. `scores` holds the totals at the checkpoints passed."""

    def __init__(
        self, learner: Learner, problem: Problem, runs: int, seed: int, record: Collection[str]
    ) -> None:
        self.problem, self.runs = problem, runs
        self.streams = Streams.from_seed(seed)
        self.history = History(problem, runs, record)
        task = problem.task(runs, self.streams.learner)
        self.learner = started(learner, task, problem.law_shape)
        if hidden := problem.hidden():
            # The copy that is shown the secrets never plays, and has a generator of its own.
            informed, own_task = copy.deepcopy((self.learner, task))
            self.bound = bound_of(informed, own_task.replace(**hidden))
        else:
            self.bound = bound_of(self.learner, task)
        self.played = 0
        self.last: Outcome | None = None
        self.expected = problem.scorer(self.learner.ignores_trajectory and not task.adaptive)
        self.totals = RunningTotal()
        self.scores: list[Array] = []
        every_round = task.adaptive or "snapshot" in record
        self.in_blocks = (
            self.learner.act_block is not None and problem.feedback == "full" and not every_round
        )
        self.in_trials = (
            self.learner.held_for is not None and task.setting == "continuing" and not every_round
        )
        if isinstance(problem.adversary, Adaptive):
            self.respond = problem.adversary.responses(self.streams.adversary, runs)
            self.past = np.zeros((2, problem.T, *problem.steps, runs), np.intp)

    def play(self, rewards: Array, ends: IntArray, adaptive: bool) -> None:
        """Play the rounds of ``rewards[..., t, run]``, which an `adaptive` adversary fills in."""
        problem, rounds = self.problem, rewards.shape[-2]
        before = self.last
        u, w = problem.uniforms(self.streams, rounds, self.runs)
        seen = np.broadcast_to(rewards, (*problem.shape, rounds, self.runs))
        if self.in_blocks:
            laws, outcome = self._block(rewards, seen, u, w)
        elif self.in_trials and (steps := self.played // seen[..., 0, :].size) >= SHORTEST_TRIAL:
            laws, outcome = self._trials(seen, u, w, min(steps, rounds))
        else:
            laws, outcome = self._rounds(rewards if adaptive else None, seen, u, w)

        score = np.zeros((3, rounds, self.runs))
        score[0] = self.expected(laws, rewards, outcome)
        score[1] = outcome["reward"].reshape(-1, rounds, self.runs).sum(0)
        if not problem.has_states:
            score[2] = problem.switches(outcome["action"], before)
        totals = self.totals(score, ends)
        if len(ends):
            self.scores.append(totals)
        self.history.add(self.played, outcome | {"policy": laws, "rewards": rewards})
        self.played += rounds

    def _block(self, rewards: Array, seen: Array, u: Array, w: Array) -> tuple[Array, Outcome]:
        assert self.learner.act_block is not None
        revealed = self.problem.revealed(self.played, self.played + len(u))
        wanted = revealed if self.learner.reads_transitions else {}
        laws = np.asarray(self.learner.act_block(rewards.view(), **wanted), float)
        shape = (*self.problem.law_shape, len(u), self.runs)
        if laws.shape not in (shape, (*shape[:-1], rewards.shape[-1])):
            raise ValueError(
                f"{self.learner.name} gave laws of shape {laws.shape} for a block of rounds, "
                f"but laws[..., a, t, run] must have shape {shape}"
            )
        self.problem.check(self.learner.name, laws, self.played)
        batch = np.ix_(range(len(u)), range(self.runs))
        u, w = np.moveaxis(u, 0, -2), np.moveaxis(w, 0, -2)
        outcome = self.problem.play(laws, seen, u, w, batch, self.last)
        self.last = {name: value[..., -1, :] for name, value in outcome.items()}
        return laws, outcome

    def _trials(self, seen: Array, u: Array, w: Array, steps: int) -> tuple[Array, Outcome]:
        """Play so many `steps` at a time with one policy, and keep those for which it is held."""
        learner, problem = self.learner, self.problem
        assert learner.held_for is not None
        laws, kept, i = np.empty(seen.shape), [], 0
        rounds, runs = np.ix_(range(steps), range(self.runs))
        while i < len(u):
            law = law_of(learner, (*problem.law_shape, self.runs))[..., None, :]
            problem.check(learner.name, law, self.played + i)
            part = slice(i, i + steps)
            batch = rounds[: len(u) - i], runs
            trial = problem.play(law, seen[..., part, :], u[part], w[part], batch, self.last)
            for value in trial.values():
                value.setflags(False)
            held = learner.held_for(Observation(trial, problem.withheld))
            held = validate.count(f"{learner.name}.held_for()", held, 1, len(batch[0]))
            laws[..., i : i + held, :] = law
            i += held
            kept.append({name: value[:held] for name, value in trial.items()})
            self.last = {name: value[-1] for name, value in kept[-1].items()}
            learner.update(Observation(kept[-1] | {"t": self.played + i}, problem.withheld))
        return laws, {name: np.concatenate([one[name] for one in kept]) for name in kept[0]}

    def _rounds(
        self, blank: Array | None, seen: Array, u: Array, w: Array
    ) -> tuple[Array, Outcome]:
        learner, play, withheld = self.learner, self.problem.play, self.problem.withheld
        full, snapshots = self.problem.feedback == "full", "snapshot" in self.history.names
        shape, batch = (*self.problem.law_shape, self.runs), (np.arange(self.runs),)
        laws = np.empty((len(u), *shape))
        outcomes: list[Outcome] = []
        last, acted = self.last, 0
        revealed = self.problem.revealed(self.played, self.played + len(u)).items()
        try:
            for i, rewards in enumerate(np.moveaxis(seen, -2, 0)):
                t = self.played + i
                if blank is not None:
                    blank[..., i, :] = self.respond(*self.past[:, :t])
                law = laws[i] = law_of(learner, shape)
                acted += 1
                last = play(law, rewards, u[i], w[i], batch, last)
                outcomes.append(last)
                if blank is not None:
                    self.past[0, t], self.past[1, t] = last["action"], last.get("state", 0)
                for value in last.values():
                    value.setflags(False)  # read-only, since the score is still to be taken
                observation: Any = Observation(last, withheld)
                observation.t = t + 1
                if full:
                    observation.rewards = rewards
                for name, values in revealed:
                    setattr(observation, name, values[i])
                learner.update(observation)
                if snapshots:
                    self.history.add_snapshot(t, learner.snapshot())
        finally:
            # A bad law is the first thing to report, even if it has since caused another error.
            laws = np.moveaxis(laws[:acted], 0, -2)
            if acted:
                self.problem.check(learner.name, laws, self.played)
        self.last = last
        by_name = {name: np.array([one[name] for one in outcomes]) for name in outcomes[0]}
        return laws, {name: np.moveaxis(value, 0, -2) for name, value in by_name.items()}
