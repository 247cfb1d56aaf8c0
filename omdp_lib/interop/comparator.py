"""The continuing problem of a model that has too many policies to follow."""

import numpy as np

from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.adversary import Oblivious
from omdp_lib.game.problem import Comparator
from omdp_lib.game.settings.continuing import Continuing
from omdp_lib.game.settings.stationary_policies import BestPolicy
from omdp_lib.models.mdp import MDP

LEVEL = 1e-13
"""Value iteration has settled when its last step added the same to every state, within this."""


class Bracketed(Continuing):
    """A problem whose adversary always pays ``r[x, a]``, with a bracket around the best total.

    The low end is what a policy with the best long-run average reward earns in the steps played.
    The high end is the optimal value for that horizon, which no policy of any kind exceeds.
    """

    def __init__(
        self, mdp: MDP, r: Array, adversary: Oblivious, feedback: str, transitions: str
    ) -> None:
        actions = mdp.solve(r).policy.argmax(1)
        super().__init__(mdp, adversary, feedback, transitions, [actions])
        self.policies = None  # The best of all policies is not known.
        self._r, self._gain_optimal = r, np.eye(mdp.n_actions)[actions, :, None]

    def comparator(self) -> Comparator:
        earned, ceiling = BestPolicy(self.mdp, self._gain_optimal), _Ceiling(self.mdp, self._r)

        def bracket(rewards: Array, ends: IntArray) -> tuple[Array, Array]:
            low = earned(rewards, ends)[0]
            return low, np.maximum(low, ceiling(rewards.shape[-2])[ends - 1, None])

        return bracket


class _Ceiling:
    """The start's optimal values for the horizons 1, 2, ..., by value iteration."""

    def __init__(self, mdp: MDP, r: Array) -> None:
        self.mdp, self.r = mdp, r
        self.v, self.value = np.zeros(mdp.n_states), 0.0  # v is kept relative to the start.
        self.rate: float | None = None

    def __call__(self, steps: int) -> Array:
        """Return the values for the next `steps` horizons."""
        added = np.empty(steps)
        for t in range(steps):
            if self.rate is not None:
                added[t:] = self.rate
                break
            v = (self.r + self.mdp.expect(self.v)).max(1)
            if np.ptp(v - self.v) <= LEVEL:  # No later step adds more than the most of this one.
                self.rate = float((v - self.v).max())
            added[t], self.v = v[self.mdp.start], v - v[self.mdp.start]
        values = self.value + np.cumsum(added)
        self.value = values[-1]
        return values
