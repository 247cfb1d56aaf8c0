"""An experts learner at work inside another learner."""

from typing import Any

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.engine.players import bound_of, law_of, started
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, Task

WITHHELD = dict.fromkeys(
    ("action", "reward", "state", "next_state", "mdp", "layers"),
    "inside another learner, an experts learner has no drawn action of its own. "
    "It must learn from observation.rewards alone",
)


class InnerExperts:
    """Plays `learner` on `n_actions` experts, in `copies` independent games for each run of `task`.

    The games of one run are presented to the learner as so many more runs.

    Examples
    --------
    >>> import omdp_lib as om
    >>> task = om.Experts([[0, 1]]).task(1, np.random.default_rng(0))
    >>> experts = InnerExperts(om.FollowTheLeader(), task, n_actions=2, copies=2)
    >>> experts.update(np.eye(2)[..., None])
    >>> experts.act()[..., 0].tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """

    def __init__(self, learner: Learner, task: Task, n_actions: int, copies: int = 1) -> None:
        self.runs, self.shape, self.t = task.runs, (n_actions, copies * task.runs), 0
        shown: dict[str, Any] = {"runs": self.shape[1], "switching_cost": 0.0}
        shown |= {"n_actions": n_actions, "n_states": 1, "shape": (n_actions,)}
        # Its rewards drift as the outer learner learns, even if the adversary's do not.
        shown |= {"setting": "experts", "feedback": "full", "stochastic": False}
        self.task = task.only("T", "rng", "adaptive").withhold(WITHHELD).replace(**shown)
        self.learner = started(learner, self.task)
        self.policy = np.full(self.shape, 1 / n_actions)

    def act(self) -> Array:
        """Return the distributions ``[copy, a, run]``."""
        self.policy = law_of(self.learner, self.shape)
        return self.unfold(self.policy)

    def update(self, rewards: Array) -> None:
        """Reveal a round's ``rewards[copy, a, run]``."""
        self.t += 1
        shown = {"t": self.t, "policy": self.policy, "rewards": self.fold(rewards)}
        self.learner.update(Observation(shown, WITHHELD))

    def bound(self) -> Bound | None:
        """Return the learner's bound on the regret of each game."""
        return bound_of(self.learner, self.task)

    def fold(self, values: Array) -> Array:
        """Turn ``[copy, a, ..., run]`` into ``[a, ..., copy * run]``."""
        last = values.ndim - 1
        return values.transpose(*range(1, last), 0, last).reshape(*values.shape[1:-1], -1)

    def unfold(self, values: Array) -> Array:
        """Turn ``[a, ..., copy * run]`` into ``[copy, a, ..., run]``."""
        last = values.ndim
        split = values.reshape(*values.shape[:-1], -1, self.runs)
        return split.transpose(last - 1, *range(last - 1), last)
