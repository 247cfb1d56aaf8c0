"""Visit counts, the doubling rule that cuts time into epochs, and the empirical transitions."""

import numpy as np

from omdp_lib.core import memory
from omdp_lib.core.types import Array, BoolArray
from omdp_lib.game.protocol import Observation, Task


class Visits:
    """What each run has seen of the transitions, in an episodic or a continuing problem.

    The estimates stand still during an epoch. A run's epoch ends with the round in which some
    pair reaches ``max(1, 2 N)`` visits, where N is its count at the start of the epoch.
    A continuing problem counts as a single layer that leads to itself.

    Attributes
    ----------
    N : array [x, a, run]
        The visits before the current epoch.
    P_hat : list of arrays [x, a, y, run]
        For each layer, the frequencies in those visits, indexed like ``LayeredMDP.P``.
        An unvisited pair has the uniform law. These are views, which `add` keeps up to date.
    n_successors : array [x, 1, 1]
        The number of states that may follow x.
    epoch : array [run]
        The number of the current epoch, counted from 1.
    live : array [x, a, run]
        All visits so far, those of the current epoch included.
    pairs : array [run], or [layer, run]
        After `add`, that round's pairs, as indices into a flattened array ``[x, a, run]``.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Continuing(om.MDP([[[1.0]]]), [[[0.5]]])
    >>> visits = Visits(problem.task(1, np.random.default_rng(0)))
    >>> zero = np.zeros(1, int)
    >>> step = om.Observation({"state": zero, "action": zero, "next_state": zero}, {})
    >>> [t for t in range(1, 20) if visits.add(step).any()]
    [1, 2, 4, 8, 16]
    """

    def __init__(self, task: Task) -> None:
        X, A, runs = task.n_states, task.n_actions, task.runs
        self._episodic = task.setting == "episodic"
        self._layers = task.layers if self._episodic else (slice(0, X),)
        after = [*self._layers[1:], slice(X, X + 1)] if self._episodic else self._layers
        self._widths = [layer.stop - layer.start for layer in after]
        self._firsts = np.array([[layer.start] for layer in after])
        sizes = [layer.stop - layer.start for layer in self._layers]
        self.n_successors = np.repeat(self._widths, sizes)[:, None, None]

        # Successors are counted within their layer, and rows are padded to the widest layer.
        shape = (X, A, max(self._widths), runs)
        memory.require(8 * X * A * shape[2] * runs, "counting the transitions", "lower runs")
        self._moves = np.zeros(shape)
        self._P_hat = np.zeros(shape)
        self._P_hat += ((np.arange(shape[2]) < self.n_successors) / self.n_successors)[..., None]
        self.live, self.N, self._due = (np.zeros((X, A, runs)) for _ in range(3))
        self.epoch = np.ones(runs, np.int64)
        self._runs = np.arange(runs)

    @property
    def P_hat(self) -> list[Array]:
        pairs = zip(self._layers, self._widths, strict=True)
        return [self._P_hat[layer, :, :width] for layer, width in pairs]

    def add(self, observation: Observation) -> BoolArray:
        """Count a round, or some `steps_left`. Return the mask of runs that start a new epoch."""
        x, a, y = observation.state, observation.action, observation.next_state
        move = x, a, y - self._firsts if self._episodic else y, self._runs
        np.add.at(self._moves.ravel(), np.ravel_multi_index(move, self._moves.shape), 1.0)
        self.pairs = np.ravel_multi_index((x, a, self._runs), self.N.shape)
        live = self.live.ravel()
        np.add.at(live, self.pairs, 1.0)
        doubled = live[self.pairs] >= self._due.ravel()[self.pairs]
        ended = np.logical_or.reduce(doubled) if doubled.ndim > 1 else doubled
        if np.count_nonzero(ended):
            self._refresh(ended)
        return ended

    def steps_left(self, steps: Observation) -> int:
        """Return how many of the steps ``[t, run]`` it takes to end an epoch, or else all."""
        pairs = np.ravel_multi_index((steps.state, steps.action, self._runs), self.N.shape).ravel()
        counts = np.bincount(pairs, minlength=self.N.size)
        needed = np.maximum(self._due - self.live, 1).astype(np.intp).ravel()
        (doubling,) = (counts >= needed).nonzero()
        if not len(doubling):
            return len(steps.state)
        # Sorted, each pair's visits stand together, in the order of time.
        decisive = (counts.cumsum() - counts + needed - 1)[doubling]
        return int(pairs.argsort(kind="stable")[decisive].min()) // len(self._runs) + 1

    def _refresh(self, ended: BoolArray) -> None:
        self.epoch += ended
        (runs,) = ended.nonzero()
        x, a, k = (self.live.take(runs, 2) > self.N.take(runs, 2)).nonzero()
        visited = x, a, (run := runs[k])
        self.N[visited] = N = self.live[visited]
        self._due[visited] = N + N
        self._P_hat[x, a, :, run] = self._moves[x, a, :, run] / N[:, None]


def most_epochs(pairs: int, visits: int) -> float:
    """Return a bound on the number of epochs, when `pairs` pairs get `visits` visits in all."""
    return float(1 + pairs * np.log2(1 + 2 * visits / pairs))
