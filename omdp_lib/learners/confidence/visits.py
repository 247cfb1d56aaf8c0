"""Visit counts, the doubling rule that cuts time into epochs, and the empirical transitions."""

import numpy as np

from omdp_lib.core import memory
from omdp_lib.core.loops import possibly, traced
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
    P_hat : array [x, a, y, run]
        The frequencies in those visits. An unvisited pair has the uniform distribution. Here y is
        counted within the next layer, and rows are padded with zeros to the widest layer.
    n_successors : array [x, 1, 1]
        The number of states that may follow x.
    epoch : array [run]
        The number of the current epoch, counted from 1.
    N_now : array [x, a, run]
        All visits so far, those of the current epoch included.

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
        episodic = task.setting == "episodic"
        self._layers = task.layers if episodic else (slice(0, X),)
        after = [*self._layers[1:], slice(X, X + 1)] if episodic else self._layers
        self._widths = [layer.stop - layer.start for layer in after]
        self._firsts = np.array([[layer.start] for layer in after]) if episodic else 0
        sizes = [layer.stop - layer.start for layer in self._layers]
        self.n_successors = np.repeat(self._widths, sizes)[:, None, None]

        shape = (X, A, max(self._widths), runs)
        memory.require(8 * X * A * shape[2] * runs, "counting the transitions", "lower runs")
        uniform = (np.arange(shape[2]) < self.n_successors) / self.n_successors
        self._moves, self.P_hat = np.zeros(shape), np.zeros(shape) + uniform[..., None]
        self.N, self.N_now = np.zeros((X, A, runs)), np.zeros((X, A, runs))
        self.epoch, self._runs = np.ones(runs, np.int64), np.arange(runs)

    def by_layer(self, rows: Array) -> list[Array]:
        """Return views of ``rows[x, a, y, run]`` without the padding, like ``LayeredMDP.P``."""
        pairs = zip(self._layers, self._widths, strict=True)
        return [rows[layer, :, :width] for layer, width in pairs]

    def add(self, observation: Observation) -> BoolArray:
        """Count a round, or steps of one epoch. Return the mask of runs that start a new epoch."""
        x, a, y = observation.state, observation.action, observation.next_state - self._firsts
        pairs = x, a, self._runs
        np.add.at(self._moves, (x, a, y, self._runs), 1.0)
        np.add.at(self.N_now, pairs, 1.0)
        doubled = self.N_now[pairs] >= 2 * self.N[pairs]
        ended = doubled.reshape(-1, len(self._runs)).any(0)
        if possibly(ended):
            self.epoch = self.epoch + ended
            self._estimate((self.N_now > self.N) & ended)
            self.renew()
        return ended

    def renew(self) -> None:
        """Follow a change of the estimates. The subclasses compute their confidence sets here."""

    def _estimate(self, changed: BoolArray) -> None:
        self.N = N = np.where(changed, self.N_now, self.N)
        if traced(changed):
            self.P_hat = np.where(changed[:, :, None], self._moves / N[:, :, None], self.P_hat)
        else:  # few rows change in an epoch
            x, a, run = changed.nonzero()
            self.P_hat[x, a, :, run] = self._moves[x, a, :, run] / N[x, a, run, None]


def most_epochs(pairs: int, visits: int) -> float:
    """Return a bound on the number of epochs, when `pairs` pairs get `visits` visits in all."""
    return float(1 + pairs * np.log2(1 + 2 * visits / pairs))
