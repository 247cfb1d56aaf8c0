"""Two ways to predict parities: a quick one that noise breaks, and a slow one that it does not."""

import numpy as np

from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.engine.players import require_learner
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Task
from omdp_lib.hardness.listing import Listed
from omdp_lib.hardness.parities import count_parities, every_parity
from omdp_lib.hardness.parity_game import ParityLearner
from omdp_lib.hardness.shown import ShownTask


class Elimination(ParityLearner):
    """Keep the linearly independent examples, and deduce the other labels from them modulo 2.

    It guesses 0 where it cannot deduce. If one parity gives all the labels it makes at most n
    mistakes. A single wrong label among those that it keeps can make it err half the time.

    Examples
    --------
    >>> import omdp_lib as om
    >>> examples, labels, secret = om.hardness.noisy_parity(100, 300, noise=0)
    >>> result = om.run(Elimination(), om.hardness.Parity(examples, labels, rival=secret))
    >>> bool(result.final_regret[0] <= 100)
    True
    """

    color = "red"

    def begin(self, task: ShownTask) -> None:
        self.rows: dict[int, int] = {}

    def predict(self, example: IntArray) -> float:
        return float(self.reduce(example, 0) == 1)

    def learn(self, example: IntArray, label: int) -> None:
        row = self.reduce(example, label)
        if row > 1:
            self.rows[row.bit_length()] = row

    def reduce(self, example: IntArray, label: int) -> int:
        """Cancel leading bits with the rows kept. A row is an integer that ends in its label."""
        row = int.from_bytes(np.packbits(example).tobytes()) << 1 | label
        while row.bit_length() in self.rows:
            row ^= self.rows[row.bit_length()]
        return row


class OverParities(ParityLearner):
    """Run a full-information experts learner with all ``2 ** n`` parities as its experts.

    With `Hedge`, regret is at most ``sqrt(T n ln(2) / 2)``. Time and memory double with each
    bit, and more than 22 bits are refused.

    Examples
    --------
    >>> import omdp_lib as om
    >>> examples, labels, _ = om.hardness.noisy_parity(8, 500)
    >>> result = om.run(OverParities(om.Hedge()), om.hardness.Parity(examples, labels))
    >>> bool(result.final_regret[0] < result.bound), round(result.bound, 1)
    (True, 37.2)
    """

    def __init__(self, learner: Learner) -> None:
        self.learner = require_learner("learner", learner)
        self.name, self.color = f"OverParities({learner.name})", learner.color

    def begin(self, task: ShownTask) -> None:
        self.experts = Listed(self.learner, task, count_parities(task.n))

    def predict(self, example: IntArray) -> Array:
        return np.minimum(every_parity(example) @ self.experts.law(), 1)  # rounding may pass 1

    def learn(self, example: IntArray, label: int) -> None:
        self.experts.pay((every_parity(example) == label).astype(float)[:, None])

    def bound(self, task: Task) -> Bound | None:
        return self.experts.bound()
