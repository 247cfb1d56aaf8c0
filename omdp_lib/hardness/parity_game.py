"""Online agnostic parity learning as a problem for `om.run`, and the base of its learners."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core.types import Array, BoolArray, IntArray
from omdp_lib.game.problem import Batch, Comparator, Outcome
from omdp_lib.game.protocol import Observation
from omdp_lib.game.settings.experts import Experts
from omdp_lib.hardness.listing import best_member
from omdp_lib.hardness.parities import as_bits, count_parities, every_parity
from omdp_lib.hardness.shown import ShownLearner, advance


class Parity(Experts):
    """See an example, predict its label, and compete with the best parity in hindsight.

    A right prediction earns 1. All runs share the examples and labels, which may be any bits.

    Parameters
    ----------
    examples, labels
        ``examples[t, i]`` and ``labels[t]``.
    rival
        A subset ``rival[i]`` to compete with instead. Without it all ``2 ** n`` parities are
        scored, and a game with more than 22 bits is refused.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = Parity([[1, 0], [0, 1], [1, 1]], [1, 0, 1])
    >>> om.run(om.hardness.Elimination(), problem).final_regret
    array([1.])
    """

    setting = "parity"
    bounds_hold = True
    occupancy = Experts.occupancy

    def __init__(
        self, examples: ArrayLike, labels: ArrayLike, rival: ArrayLike | None = None
    ) -> None:
        self.examples = as_bits("examples", examples, t=None, i=None)
        T, self.n = self.examples.shape
        self.labels = as_bits("labels", labels, t=T)
        self.rival = None if rival is None else as_bits("rival", rival, i=self.n)
        if rival is None:
            count_parities(self.n, "use fewer bits, or name one subset to compete with as rival")
        super().__init__(np.eye(2)[self.labels])
        self.known |= {"n": self.n, "shown": self.examples[0]}

    def play(
        self, policy: Array, rewards: Array, u: Array, w: Any, batch: Batch, last: Any
    ) -> Outcome:
        _, ahead = advance(last, self.examples, len(u))
        return super().play(policy, rewards, u, w, batch, last) | ahead

    def comparator(self) -> Comparator:
        def right(z: IntArray, rewards: Array) -> BoolArray:
            guesses = every_parity(z) if self.rival is None else self.rival[None] @ z % 2
            return guesses[:, None] == int(rewards[1, 0])

        return best_member(self.examples, right, 2**self.n if self.rival is None else 1)


class ParityLearner(ShownLearner):
    """A learner for `Parity`: write `predict` and `learn`, and `begin` if it needs to prepare."""

    settings = ("parity",)

    def predict(self, example: IntArray) -> float | Array:
        """Return the probability of predicting 1: one number, or one for each run."""
        raise NotImplementedError(f"{type(self).__name__} must define predict(example)")

    def learn(self, example: IntArray, label: int) -> None:
        """Learn the label of the example that was last predicted."""

    def act(self) -> Array:
        one = np.full(self.runs, self.predict(self.shown), float)
        return np.array([1 - one, one])

    def update(self, observation: Observation) -> None:
        self.learn(self.shown, int(observation.rewards[1, 0]))
        super().update(observation)
