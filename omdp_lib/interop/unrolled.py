"""A model unrolled into layers, one for each step of an episode."""

from omdp_lib.models.unrolled import UnrolledMDP


class Unrolled:
    """The first `horizon` steps of a `Model`, as its `unroll` gives them.

    Attributes
    ----------
    mdp
        The `UnrolledMDP`, which is a `LayeredMDP`.
    horizon, states, steps, spread, by_step
        Those of `mdp`.
    """

    def __init__(self, mdp: UnrolledMDP) -> None:
        self.mdp, self.horizon, self.states, self.steps = mdp, mdp.horizon, mdp.states, mdp.steps
        self.spread, self.by_step = mdp.spread, mdp.by_step

    def __repr__(self) -> str:
        return f"<Unrolled: {self.horizon} steps, {self.mdp.n_states} states>"
