"""One step of the four-queue network, tabulated by which queues are empty and which are full."""

import itertools

import numpy as np

from omdp_lib.core.types import Array, IntArray

ARRIVAL = 0.08
SERVICE = np.array([0.12, 0.12, 0.28, 0.28])
RULES = ("literal", "guarded")

SERVED = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 1]], bool)
"""``[a, queue]``: the actions serve queues 1 and 2, 1 and 3, 4 and 2, 4 and 3."""


def line_step(
    lengths: IntArray, buffers: IntArray, service: Array, rule: str
) -> tuple[IntArray, Array]:
    """Return the outcomes ``[n, 8, 2]`` of a step in a line of two queues, and their chances.

    `lengths` is ``[n, 2]``, and `service` is 0 for a queue that is not served. An outcome says
    whether a job arrives, whether one moves on and whether one leaves.
    """
    events = np.array(list(itertools.product((0, 1), repeat=3)))
    rates = np.tile([ARRIVAL, *service], (len(lengths), 1))
    if rule == "guarded":
        rates[:, 1:] *= lengths > 0
    chances = np.where(events, rates[:, None], 1 - rates[:, None]).prod(-1)
    return np.clip(lengths[:, None] + events[:, :2] - events[:, 1:], 0, buffers), chances


def move_table(rule: str) -> tuple[IntArray, IntArray, Array]:
    """Return every possible move: its action ``[m]``, its change ``[m, 4]`` and ``[kind, m]``.

    The last is the move's chance in each of the 81 kinds of state, which `kinds` numbers.
    A network with buffers of 2 has one state of each kind.
    """
    states = np.indices((3, 3)).reshape(2, -1).T
    table = np.zeros((4, 2, 9, 9))  # [a, line, kind, change]
    for a, line in np.ndindex(4, 2):
        service = (SERVICE * SERVED[a]).reshape(2, 2)[line]
        after, chances = line_step(states, np.array([2, 2]), service, rule)
        change = (after - states[:, None] + 1) @ [3, 1]
        np.add.at(table[a, line], (np.arange(9)[:, None], change), chances)
    both = np.einsum("aic,ajd->ijacd", table[:, 0], table[:, 1]).reshape(81, 4, 3, 3, 3, 3)
    action, *changes = possible = np.nonzero(both.any(0))
    return action, np.stack(changes, 1) - 1, both[:, *possible]


def kinds(x: IntArray, buffers: IntArray) -> IntArray:
    """Number the states ``[..., 4]`` in base 3: a queue is empty, in between or full."""
    return ((x > 0).astype(np.int8) + (x >= buffers)) @ np.array([27, 9, 3, 1], np.int8)
