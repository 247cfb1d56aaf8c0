"""What the confidence sets of a layered MDP have in common."""

from abc import ABC, abstractmethod

from omdp_lib.core.loops import possibly
from omdp_lib.core.types import Array, BoolArray
from omdp_lib.game.protocol import Observation, Task
from omdp_lib.learners.confidence.visits import Visits


class ConfidenceSets(ABC):
    """A set of plausible rows for each pair and run, which stands still during an epoch."""

    def __init__(self, task: Task) -> None:
        self.visits = Visits(task)

    def add(self, observation: Observation) -> BoolArray:
        """Count an episode. Return the mask of runs that start a new epoch, with new sets."""
        ended = self.visits.add(observation)
        if possibly(ended):
            self.renew()
        return ended

    @abstractmethod
    def renew(self) -> None:
        """Compute the sets from `visits`."""

    @abstractmethod
    def best_means(self, k: int, v: Array) -> Array:
        """Return, for each pair of layer k, the largest plausible mean of ``v[y, run]``."""
