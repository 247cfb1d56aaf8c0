"""An experts learner in every state of a layered MDP."""

from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.game.engine.players import require_learner
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task
from omdp_lib.learners.experts.inner import InnerExperts


class PerState(Learner):
    """Run a full-information experts learner in each state, on the action values of the policy.

    In layer l of L the values are divided by ``L - l``, which puts them in [0, 1]. If the experts
    learner has regret at most B, this one has regret at most ``B * L * (L + 1) / 2``.

    Parameters
    ----------
    learner
        Any learner for `Experts` with full feedback, your own included.
    feed
        ``"values"``, or ``"rewards"`` for the myopic learner, which sees immediate rewards only
        and can have linear regret.

    References
    ----------
    Neu, György and Szepesvári, The online loop-free stochastic shortest-path problem,
    Conference on Learning Theory, 2010.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Episodic(om.instances.fork(), om.instances.fork_rewards(2000))
    >>> result = om.run(om.PerState(om.Hedge()), problem, runs=4)
    >>> bool(result.final_regret.max() < result.bound)
    True
    """

    batched = True
    settings = ("episodic",)

    def __init__(self, learner: Learner, *, feed: str = "values") -> None:
        self.learner = require_learner("learner", learner)
        self.feed = validate.one_of("feed", feed, ("values", "rewards"))
        self.name = f"PerState({learner.name})"
        self.color = learner.color if feed == "values" else "orange"

    @property
    def deterministic(self) -> bool:  # type: ignore[override]
        return self.learner.deterministic

    def start(self, task: Task) -> None:
        self.layers = task.layers
        self.mdp: Any = task.mdp if self.feed == "values" else None
        self.experts = [
            InnerExperts(
                self.learner, task.replace(rng=rng), task.n_actions, layer.stop - layer.start
            )
            for layer, rng in zip(task.layers, task.rng.spawn(len(task.layers)), strict=True)
        ]

    def act(self) -> Array:
        return np.concatenate([experts.act() for experts in self.experts])

    def update(self, observation: Observation) -> None:
        r, policy = observation.rewards, observation.policy
        self.q = self.mdp.action_values(policy, r) if self.feed == "values" else r
        for k, layer in enumerate(self.layers):
            self.experts[k].update(self.fed(k, self.q[layer]))

    def fed(self, k: int, q: Array) -> Array:
        """Return the values of layer k as rewards in [0, 1]. Rounding may have passed 1."""
        return np.minimum(q / (len(self.layers) - k), 1) if self.feed == "values" else q

    def bound(self, task: Task) -> Bound | None:
        each = [experts.bound() for experts in self.experts]
        bounds = [bound for bound in each if bound is not None]
        kinds = {bound.kind for bound in bounds}
        # Bounds in expectation add up only if the best policy does not depend on the draws.
        covered = kinds == {"always"} or (kinds == {"expected"} and not task.adaptive)
        if self.feed != "values" or len(bounds) < len(each) or not covered:
            return None
        ranges = np.arange(len(bounds), 0, -1)
        curves = [bound.anytime for bound in bounds if bound.anytime is not None]

        def anytime(t: Array) -> Array:
            return ranges @ [curve(t) for curve in curves]

        value = float(ranges @ [bound.value for bound in bounds])
        return Bound(value, kinds.pop(), anytime if len(curves) == len(bounds) else None)

    def snapshot(self) -> dict[str, Any]:
        return {"q": self.q}
