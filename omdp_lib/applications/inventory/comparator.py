"""Follow many ordering policies at once."""

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.problem import Comparator
from omdp_lib.game.settings.continuing import Continuing
from omdp_lib.game.settings.stationary_policies import SETTLED, BestPolicy, start_law
from omdp_lib.models.mdp import MDP


class BestOrders(BestPolicy):
    """`BestPolicy` for a shop, in which tomorrow's stock depends only on ``max(x, a)``.

    A rule that orders rarely is nearly periodic, so its state takes thousands of days to mix,
    and each of them would otherwise cost a product with all of ``P[x, a, y]``.
    """

    def __init__(self, mdp: MDP, policies: Array) -> None:
        super().__init__(mdp, policies)
        X, _, n = policies.shape
        x, a, k = np.arange(X)[:, None], policies.argmax(1), np.arange(n)
        self.taken, self.opening = (x, a, k), (np.maximum(x, a) * n + k).ravel()
        self.nu, self.overnight = start_law(mdp, n), mdp.P[:, 0].T.copy()

    def _advance(self) -> None:
        if not self.settled:
            opening = np.bincount(self.opening, self.nu.ravel(), self.nu.size)
            nu = self.overnight @ opening.reshape(self.nu.shape)
            nu /= nu.sum(0)
            self.settled = np.abs(nu - self.nu).max() <= SETTLED
            self.omega[self.taken] = self.nu = nu


class ContinuingShop(Continuing):
    """A shop's continuing problem, against a list of deterministic policies."""

    bounds_hold = plays_blocks = True

    def comparator(self) -> Comparator:
        assert self.policies is not None
        return BestOrders(self.mdp, self.policies)
