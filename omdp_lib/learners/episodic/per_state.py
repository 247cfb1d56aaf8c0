"""An experts learner in every state of a layered MDP."""

from collections.abc import Callable
from typing import Any

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.game.engine.players import bound_of, law_of, require_learner, started
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task

WITHHELD = dict.fromkeys(
    ("action", "reward", "state", "next_state", "mdp", "layers"),
    "inside PerState a learner plays an experts problem with no drawn action, since most states "
    "are not visited. It must learn from observation.rewards alone",
)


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
        if not learner.batched or learner.act_block is None:
            self.act_block = None  # type: ignore[assignment]

    def start(self, task: Task) -> None:
        self.layers, self.runs, self.A = task.layers, task.runs, task.n_actions
        self.mdp = task.mdp if self.feed == "values" else None
        self.tasks = [
            _experts_task(task, runs=(layer.stop - layer.start) * task.runs, rng=rng)
            for layer, rng in zip(task.layers, task.rng.spawn(len(task.layers)), strict=True)
        ]
        # One copy for each layer, which sees the layer's states as so many more runs.
        self.copies = [started(self.learner, each) for each in self.tasks]

    def act(self) -> Array:
        pairs = zip(self.copies, self.tasks, strict=True)
        laws = [self._unfold(law_of(copy, (self.A, each.runs))) for copy, each in pairs]
        self.policy = np.concatenate(laws)
        return self.policy

    def update(self, observation: Observation) -> None:
        def learn(k: int, fed: Array) -> Array:
            self.copies[k].update(Observation({"t": observation.t, "rewards": fed}, WITHHELD))
            return self.policy[self.layers[k]]

        self._backwards(observation.rewards, learn)

    def act_block(self, rewards: Array) -> Array:
        # A layer's values depend on later layers only, so whole blocks can go from last to first.
        policies = np.empty((*rewards.shape[:-1], self.runs))

        def learn(k: int, fed: Array) -> Array:
            laws = self.copies[k].act_block(fed)  # type: ignore[misc]
            policies[self.layers[k]] = self._unfold(laws)
            return policies[self.layers[k]]

        self._backwards(np.broadcast_to(rewards, policies.shape), learn)
        return policies

    def _backwards(self, r: Array, learn: Callable[[int, Array], Array]) -> None:
        """Feed every layer, the last one first. `learn` returns the policy that the layer used."""
        L = len(self.layers)

        def value(k: int, q: Array) -> Array:
            policy = learn(k, self._fold(np.minimum(q / (L - k), 1)))  # rounding may pass 1
            return (policy * q).sum(1)

        if self.mdp is not None:
            self.q = self.mdp.sweep(r, value)[1]
        else:
            self.q = r
            for k, layer in enumerate(self.layers):
                learn(k, self._fold(r[layer]))

    def _fold(self, values: Array) -> Array:
        """Turn ``[x, a, ..., run]`` into ``[a, ..., x * run]``."""
        return np.moveaxis(values, 0, -2).reshape(*values.shape[1:-1], -1)

    def _unfold(self, laws: Array) -> Array:
        """Turn ``[a, ..., x * run]`` into ``[x, a, ..., run]``."""
        return np.moveaxis(laws.reshape(*laws.shape[:-1], -1, self.runs), -2, 0)

    def bound(self, task: Task) -> Bound | None:
        each = [bound_of(copy, sub) for copy, sub in zip(self.copies, self.tasks, strict=True)]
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


def _experts_task(task: Task, runs: int, rng: np.random.Generator) -> Task:
    kept = {name: getattr(task, name) for name in ("T", "n_actions", "adaptive", "switching_cost")}
    own = {"n_states": 1, "shape": (task.n_actions,), "setting": "experts", "feedback": "full"}
    # Action values drift as later layers learn, even if the rewards are independent and alike.
    return Task(kept | own | {"stochastic": False, "runs": runs, "rng": rng}, WITHHELD)
