"""What the games share in which each round begins by showing something: an example, a graph."""

import numpy as np

from omdp_lib.core.types import IntArray
from omdp_lib.game.learner import Learner
from omdp_lib.game.problem import Outcome
from omdp_lib.game.protocol import Observation, Task


class ShownTask(Task):
    """What `Parity` and `Rewired` add to a `Task`.

    Attributes
    ----------
    n, example
        In `Parity`, the number of bits and the first example.
    graph, against_means
        In `Rewired`, the first graph, and whether the rewards are declared stochastic.
    """

    n: int
    example: IntArray
    graph: IntArray
    against_means: bool


class ShownObservation(Observation):
    """What they add to an `Observation`: the next round's item, with a run axis."""

    next_example: IntArray
    next_graph: IntArray


def advance(last: Outcome | None, shown: IntArray, name: str, runs: int) -> tuple[int, Outcome]:
    """Return this round's index, and the part of its outcome that shows the next round's item.

    After the last round the first item is shown again.
    """
    t = 0 if last is None else int(last["played"][0])
    following = shown[(t + 1) % len(shown), ..., None].repeat(runs, -1)
    return t, {"played": np.full(runs, t + 1), name: following}


class ShownLearner(Learner):
    """A batched learner whose algorithm lies in `begin`, `learn`, and `predict` or `route`."""

    batched = True
