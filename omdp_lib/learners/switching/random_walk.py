"""Follow the leader of totals that random walks perturb."""

from math import log, sqrt
from typing import Any

import numpy as np

from omdp_lib.core.sampling import fair_signs
from omdp_lib.core.types import Array
from omdp_lib.core.weights import one_hot
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.planning import action_set
from omdp_lib.learners.tuning import Rate, bound_with_switching_costs, tradeoff
from omdp_lib.models.action_sets.base import ActionSet


class RandomWalkFPL(Learner):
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

    batched = True
    settings = ("experts", "combinatorial")
    color = "green"

    def __init__(self, *, eta: float | None = None, scale: float = 1.0) -> None:
        self.rate = Rate(eta, scale)

    def start(self, task: Task) -> None:
        self.actions, self.coins = action_set(task), task.setting == "experts"
        self.rng, self.runs = task.rng, task.runs
        tune = _coin_theorem if self.coins else _normal_theorem
        self.eta, switches, self.before_costs = tune(self.actions, task, self.rate)
        self.switch_bound = None if task.adaptive else switches
        self.scores = self.steps(1)[0]  # G + Z
        self.led = np.zeros(self.scores.shape)
        ranks = np.indices(self.scores.shape)[0]
        self.rank = task.rng.spawn(1)[0].permuted(ranks, axis=0) / self.actions.d

    def steps(self, rounds: int) -> Array:
        """Return the walks' next steps, ``[t, a, run]``."""
        shape = rounds, self.actions.d, self.runs
        if self.coins:
            return fair_signs(self.rng, shape) * (0.5 / self.eta)
        return self.rng.normal(0, 1 / self.eta, shape)

    def act(self) -> Array:
        if not self.coins:
            return self.actions.maximise(self.scores)
        # Of tied experts take the one who has `led` for longest, which is the one in play if it
        # is among them. Other ties go by a random `rank`, which each run draws once.
        leads = self.scores == self.scores.max(0)
        return one_hot((leads * (self.led + 1) - self.rank).argmax(0), self.actions.d)

    def update(self, observation: Observation) -> None:
        self.led = (self.scores == self.scores.max(0)) * (self.led + 1)
        self.scores = self.scores + (observation.rewards + self.steps(1)[0])

    def bound(self, task: Task) -> Bound | None:
        if self.switch_bound is None:
            return None
        costs = task.switching_cost * self.switch_bound
        return bound_with_switching_costs(task, self.before_costs + costs)

    def snapshot(self) -> dict[str, Any]:
        return {"scores": self.scores}


def _coin_theorem(actions: ActionSet, task: Task, rate: Rate) -> tuple[float, float | None, float]:
    """Return the rate, and the bounds on switches and on regret before their cost."""
    eta = rate(1)
    if task.adaptive:
        return eta, None, np.inf
    switches = 8 * sqrt(2 * task.T * log(actions.d)) + 8 * log(1 + task.T / 3)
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
