"""Follow the leader: the obvious rule, which has no regret bound."""

from omdp_lib.core.types import Array
from omdp_lib.core.weights import leaders
from omdp_lib.game.cumulative import CumulativeLearner


class FollowTheLeader(CumulativeLearner):
    """Play the action with the largest total so far, sharing ties evenly.

    Examples
    --------
    >>> import omdp_lib as om
    >>> om.run(om.FollowTheLeader(), om.Experts(om.instances.alternating(1000))).final_regret
    array([499.75])
    """

    color = "red"
    deterministic = True

    def law(self, G: Array) -> Array:
        return leaders(G)
