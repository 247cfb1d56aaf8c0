"""The continuing problem of a model that has too many policies to follow."""

from collections.abc import Iterator
from itertools import count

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
        earned = BestPolicy(self.mdp, self._gain_optimal)
        values = _optimal_values(self.mdp, self._r)

        def bracket(rewards: Array, ends: IntArray) -> tuple[Array, Array]:
            low, high = earned(rewards, ends)[0], np.fromiter(values, float, rewards.shape[-2])
            return low, np.maximum(low, high[ends - 1, None])

        return bracket


def _optimal_values(mdp: MDP, r: Array) -> Iterator[float]:
    """Yield the start's optimal values for the horizons 1, 2, ..., by value iteration."""
    h, value = np.zeros(mdp.n_states), 0.0  # h is kept relative to the start.
    while np.ptp(rise := (r + mdp.expect(h)).max(1) - h) > LEVEL:
        h, value = h + rise - rise[mdp.start], value + rise[mdp.start]
        yield value
    rate = float(rise.max())  # No later step adds more than the most of this one.
    yield from (value + rate * steps for steps in count(1))
