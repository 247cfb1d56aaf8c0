"""The steps of an episode, for learners that keep one estimate for all copies of a state."""

from collections.abc import Callable
from typing import Any

import numpy as np

from omdp_lib.core import memory
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.protocol import Observation, Task
from omdp_lib.models.unrolled import START


class Stages:
    """The layers in which actions matter. A continuing problem has one, which leads to itself.

    Attributes
    ----------
    shape
        That of a table ``[s, a, run]``, which has a row s for each distinct state.
    rows
        For each stage, the rows of its states.
    lead
        1 if a layer that only draws the start comes before the first stage, and otherwise 0.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.FiniteHorizon(om.MDP([[[0.5, 0.5]], [[0, 1]]]), 3, np.zeros((1, 2, 1)))
    >>> [rows.tolist() for rows in Stages(problem.task(1, np.random.default_rng(0))).rows]
    [[0], [0, 1], [0, 1]]
    """

    def __init__(self, task: Task) -> None:
        floats = 20 * task.n_states * task.n_actions * task.runs
        memory.require(floats, f"planning for {task.runs:,} runs", "lower runs")
        self.episodic = task.setting == "episodic"
        original = np.arange(task.n_states) if task.original is None else task.original
        self.lead = lead = int(original[0] == START)
        _, first, row = np.unique(original[lead:], return_index=True, return_inverse=True)
        self._first, self._row = first + lead, np.concatenate([np.zeros(lead, np.intp), row])
        layers = task.layers[lead:] if self.episodic else (slice(None),)
        self.rows = [self._row[layer] for layer in layers]
        self.shape = len(first), task.n_actions, task.runs

    def table(self, rewards: Array) -> Array:
        """Return a round's ``rewards[x, a, run]`` with one row for each distinct state."""
        return rewards[self._first]

    def along(self, values: Any) -> Any:
        """Return an observation's states, actions or rewards as ``[stage, run]``."""
        return values[self.lead :] if self.episodic else values[None]

    def row(self, states: IntArray) -> IntArray:
        """Return the rows of these states."""
        return np.take(self._row, states)

    def visited(self, observation: Observation) -> tuple[IntArray, IntArray, IntArray]:
        """Return the index of a table's entries along the walk, as ``[stage, run]``."""
        x, a = self.along(observation.state), self.along(observation.action)
        return self.row(x), a, np.arange(self.shape[2])

    def backwards(self, backup: Callable[[int, Array | None], tuple[Array, Array]]) -> Array:
        """Return the policy ``[x, a, run]`` that backward induction finds.

        ``backup(k, v)`` takes the values of the stage after k, or None after the last, and returns
        the policy and the values of stage k.
        """
        policies, v = [], None
        for k in reversed(range(len(self.rows))):
            policy, v = backup(k, v)
            policies.append(policy)
        _, A, runs = self.shape
        return np.concatenate([np.full((self.lead, A, runs), 1 / A), *policies[::-1]])
