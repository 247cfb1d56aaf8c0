"""Follow the leader of totals that random walks perturb."""

from math import log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core.sums import accumulate
from omdp_lib.core.types import Array
from omdp_lib.game.protocol import Bound, Task
from omdp_lib.learners.switching.base import Committed, action_set, promise_with_costs
from omdp_lib.learners.tuning import Rate, tradeoff
from omdp_lib.models.action_sets.base import ActionSet


class RandomWalkFPL(Committed):
    """Add a random walk to every total, and follow the leader of the sums.

    With experts the steps are ``±1 / (2 eta)``, and a tie goes to the action in play. Against an
    oblivious adversary and with ``eta <= 1``, the learner expects at most
    ``8 sqrt(2 T ln A) + 8 ln(1 + T/3)`` switches. At ``eta = 1`` its regret before their cost is
    at most twice that, plus 1/2.

    In a `Combinatorial` problem the steps are normal with deviation ``1 / eta``, and the oracle
    is called once a round. If all actions have L components, switches are of order
    ``L ln(d) sqrt(T)``. For other sets no bound is given.

    Parameters
    ----------
    eta
        The inverse size of a step. The default is 1 for experts, and otherwise minimises the bound.
    scale
        Multiplies `eta`.

    References
    ----------
    Devroye, Lugosi and Neu, Prediction by random-walk perturbation, COLT 2013. The constants here
    are those that the book's chapter on switching costs proves, not the paper's.

    Examples
    --------
    >>> import omdp_lib as om
    >>> result = om.run(om.RandomWalkFPL(), om.Experts(om.instances.alternating(1000)), runs=32)
    >>> bool(result.switches[-1].mean() < result.learner.switch_bound)
    True
    """

    settings = ("experts", "combinatorial")
    color = "green"

    def __init__(self, *, eta: float | None = None, scale: float = 1.0) -> None:
        self.rate = Rate(eta, scale)

    def start(self, task: Task) -> None:
        self.actions, self.coins = action_set(task), task.setting == "experts"
        self.rng, self.runs = task.rng, task.runs
        tune = _coin_theorem if self.coins else _normal_theorem
        self.eta, switches, self.regret_bound = tune(self.actions, task, self.rate)
        self.switch_bound = None if task.adaptive else switches
        self.scores = self.steps(1)[:, 0]  # G + Z
        self.t, self.trailed = 0, np.zeros(self.scores.shape, np.int64)
        # Other ties go by a random order, which each run draws once.
        ranks = np.indices(self.scores.shape)[0]
        self.rank = task.rng.spawn(1)[0].permuted(ranks, axis=0)
        self.action = self.leaders(self.scores[:, None])[:, 0]

    def steps(self, rounds: int) -> Array:
        """Return the walks' next steps, ``[a, t, run]``."""
        d, runs = self.actions.d, self.runs
        if not self.coins:
            return self.rng.normal(0, 1 / self.eta, (rounds, d, runs)).swapaxes(0, 1)
        # A round takes whole words, so the steps do not depend on how rounds form blocks.
        words = self.rng.integers(2**64, size=(rounds, -(-d * runs // 64)), dtype=np.uint64)
        bits = np.unpackbits(words.view(np.uint8), axis=1, count=d * runs)
        signs = (2 * bits.view(np.int8) - 1).reshape(rounds, d, runs).swapaxes(0, 1)
        return np.multiply(np.ascontiguousarray(signs), 0.5 / self.eta, dtype=np.float64)

    def advance(self, rewards: Array) -> Array:
        scores = self.steps(rewards.shape[1])
        scores += rewards
        scores[:, 0] += self.scores
        accumulate(scores, axis=1)
        self.scores = scores[:, -1].copy()
        return self.leaders(scores)

    def leaders(self, scores: Array) -> Array:
        """Return the actions for the ``scores[a, t, run]`` of the next rounds."""
        if not self.coins:
            return self.actions.maximise(scores)
        # Of tied experts take the one who has led for longest: the one in play, if it is among
        # them. One number orders them by the last round in which they trailed, then by rank.
        A, rounds, _ = scores.shape
        behind = scores < scores.max(0)
        rivals = np.flatnonzero(~behind.all((1, 2)))  # few experts lead at all in a block
        stamp = A * np.arange(self.t + 1, self.t + rounds + 1, dtype=np.int64)
        trailed = behind[rivals] * stamp[:, None]
        np.maximum(trailed[:, 0], self.trailed[rivals], out=trailed[:, 0])
        np.maximum.accumulate(trailed, axis=1, out=trailed)
        self.t += rounds
        self.trailed[:], self.trailed[rivals] = stamp[-1], trailed[:, -1]
        trailed += self.rank[rivals, None]
        actions = np.zeros(scores.shape)
        actions[rivals] = trailed == trailed.min(0)
        return actions

    def bound(self, task: Task) -> Bound | None:
        if self.switch_bound is None:
            return None
        return promise_with_costs(task, self.regret_bound + task.switching_cost * self.switch_bound)

    def snapshot(self) -> dict[str, Any]:
        return {"scores": self.scores}


def _coin_theorem(actions: ActionSet, task: Task, rate: Rate) -> tuple[float, float | None, float]:
    """Return the rate, and the bounds on switches and on regret before their cost."""
    eta, T = rate(1), task.T
    switches = 8 * sqrt(2 * T * log(actions.d)) + 8 * log(1 + T / 3)
    return eta, switches if eta <= 1 else None, (1 + 1 / eta) * switches + 1 / (2 * eta)


def _normal_theorem(
    actions: ActionSet, task: Task, rate: Rate
) -> tuple[float, float | None, float]:
    """Return the same for normal steps. A set of one action is tuned as if it had two."""
    d, L, root = actions.d, actions.L, sqrt(task.T)
    penalty = sqrt(2 * L * max(actions.log_count, log(2)))
    crowding = penalty + sqrt(L / 2)
    stability = L * min(sqrt(d), 2 * crowding)
    eta = rate(sqrt(penalty / (stability + 2 * task.switching_cost * crowding)))
    switches = 2 * crowding * (eta + 2 * sqrt(2 * log(d))) * root
    return eta, switches if actions.equal_sizes else None, tradeoff(penalty, stability, eta) * root
