"""The parameters of an episodic learner's confidence sets, and the regret that the sets cost."""

from collections.abc import Callable
from math import sqrt

from omdp_lib.core import validate
from omdp_lib.game.protocol import Task


class Confidence:
    """The probability `delta` that the sets may fail, ``1 / T`` by default, and their `width`."""

    def __init__(self, delta: float | None, width: float) -> None:
        if delta is not None:
            delta = validate.positive_probability("delta", delta)
        self.given = delta
        self.width = validate.number("width", width, 1e-3, 1e3)

    def delta(self, task: Task) -> float:
        """Return the probability of failure on this task."""
        return 1 / task.T if self.given is None else self.given

    def optimism_error(self, task: Task, epsilon: Callable[[int], float]) -> float:
        """Return a bound on the expected regret that comes from planning in the wrong model.

        At width 1, every plausible row with n successors and N visits must lie within L1 distance
        ``epsilon(n) / sqrt(N)`` of the estimate. Narrower sets have no guarantee, and get inf.
        """
        if self.width < 1:
            return float("inf")
        sizes = [layer.stop - layer.start for layer in task.layers]
        L, A, T = len(sizes), task.n_actions, task.T
        errors = sum(
            (L - 1 - k) * epsilon(sizes[k + 1]) * sqrt(sizes[k] * A * T) for k in range(L - 1)
        )
        return (1 + sqrt(2)) * self.width * errors + self.delta(task) * L * T
