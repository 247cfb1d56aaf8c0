"""What the games share in which each round begins by showing something: an example, a graph."""

from typing import cast

import numpy as np

from omdp_lib.core.types import IntArray
from omdp_lib.game.learner import Learner
from omdp_lib.game.problem import Outcome
from omdp_lib.game.protocol import Observation, Task
from omdp_lib.learners.assumptions import refuse_delay


class ShownTask(Task):
    """What `Parity` and `Rewired` add to a `Task`.

    Attributes
    ----------
    shown
        The first example or graph.
    n
        In `Parity`, the number of bits.
    against_means
        In `Rewired`, whether the rewards are declared stochastic.
    """

    shown: IntArray
    n: int
    against_means: bool


class ShownObservation(Observation):
    """What they add to an `Observation`: the next round's item, with a run axis."""

    next_shown: IntArray


def advance(last: Outcome | None, shown: IntArray, runs: int) -> tuple[int, Outcome]:
    """Return this round's index, and the part of its outcome that shows the next round's item.

    After the last round the first item is shown again.
    """
    t = 0 if last is None else int(last["played"][0])
    following = shown[(t + 1) % len(shown), ..., None].repeat(runs, -1)
    return t, {"played": np.full(runs, t + 1), "next_shown": following}


class ShownLearner(Learner):
    """A batched learner that keeps the item of the coming round in `shown`."""

    batched = True

    def begin(self, task: ShownTask) -> None:
        """Get ready for a game on ``task.n`` bits, or on graphs with ``task.layers``."""

    def start(self, task: Task) -> None:
        refuse_delay(task, self.name, "an observation brings the next round's example or graph")
        task = cast(ShownTask, task)
        self.shown, self.runs = task.shown, task.runs
        self.begin(task)

    def update(self, observation: Observation) -> None:
        self.shown = cast(ShownObservation, observation).next_shown[..., 0]
