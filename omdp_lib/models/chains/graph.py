"""What follows from which moves are possible, whatever their probabilities."""

import numpy as np

from omdp_lib.core.types import Array, BoolArray, IntArray
from omdp_lib.core.weights import leaders
from omdp_lib.models.kernel import Kernel


def class_labels(chain: Kernel) -> IntArray:
    """Number the recurrent classes in order of their first states; transient states get -1.

    A recurrent class is a set of states that reach each other and that no move leaves.

    >>> class_labels(Kernel(np.array([[1, 0, 0], [0.5, 0, 0.5], [0, 0, 1]])))
    array([ 0, -1,  1])
    """
    _, firsts, component = np.unique(chain.components(), return_index=True, return_inverse=True)
    if len(firsts) == 1:
        return component
    x, y, _ = chain.edges()
    closed = np.ones(len(firsts), dtype=bool)
    closed[component[x[component[x] != component[y]]]] = False
    number = np.searchsorted(np.sort(firsts[closed]), firsts)
    return np.where(closed, number, -1)[component]


def members(labels: IntArray) -> list[IntArray]:
    """Return the states of each recurrent class, given the `class_labels`."""
    states: IntArray = np.argsort(labels, kind="stable")
    return np.split(states, np.cumsum(np.bincount(labels + 1)))[1:-1]


def any_action(kernel: Kernel) -> Kernel:
    """Return the chain of the uniform policy, which makes every move that any policy can."""
    return kernel.under(np.full((kernel.n_states, kernel.n_actions), 1 / kernel.n_actions))


def head_for(kernel: Kernel, targets: BoolArray, allowed: BoolArray | bool = True) -> Array:
    """Return a policy ``[x, a]`` that may move closer to the targets wherever any policy may.

    Among the `allowed` actions that may, it takes those that leave the fewest hops on average.
    """
    pairs = np.full((kernel.n_states, kernel.n_actions), allowed)
    hops = np.minimum(kernel.mix(pairs.astype(np.float64)).hops(targets), kernel.n_states)
    rows, y, _ = kernel.edges()
    closer = np.zeros(pairs.shape, dtype=bool)
    closer.flat[rows[hops[y] < hops[rows // kernel.n_actions]]] = True
    return leaders((closer + 3 * pairs) * kernel.n_states - kernel.expect(hops), axis=1)


def sustainable(kernel: Kernel, pairs: BoolArray) -> BoolArray:
    """Mark those of the ``pairs[x, a]`` after which a policy can keep to `pairs` for ever."""
    pairs = pairs & (kernel.expect(np.where(pairs.any(1), 0.0, 1.0)) == 0)
    rows, y, _ = kernel.edges()
    rows, y = rows[pairs.flat[rows]], y[pairs.flat[rows]]
    order = np.argsort(y)
    into, starts = rows[order], np.searchsorted(y[order], np.arange(kernel.n_states + 1))
    left = pairs.sum(1)
    lost = np.flatnonzero((left == 0) & (np.diff(starts) > 0)).tolist()
    while lost:
        state = lost.pop()
        for row in into[starts[state] : starts[state + 1]].tolist():
            x, a = divmod(row, kernel.n_actions)
            if pairs[x, a]:
                pairs[x, a] = False
                left[x] -= 1
                if left[x] == 0:
                    lost.append(x)
    return pairs


def recurrent_pairs(
    kernel: Kernel, allowed: BoolArray | bool = True, rounds: int = 2000
) -> BoolArray:
    """Mark the pairs ``[x, a]`` that recur under some `allowed` policy: the end components.

    Pairs that may lead to a state with no way back are struck off in turn. If that takes over
    `rounds` rounds, some that are not recurrent stay marked.
    """
    pairs = np.full((kernel.n_states, kernel.n_actions), allowed)
    for _ in range(rounds):
        part = kernel.mix(pairs.astype(np.float64)).components()
        leaves = pairs & (kernel.expect_move(lambda x, y, part=part: part[x] != part[y]) > 0)
        if not leaves.any():
            break
        pairs = sustainable(kernel, pairs & ~leaves)
    return pairs


def avoidable(kernel: Kernel, state: int) -> bool:
    """Tell whether some policy, from some start, never visits `state`."""
    exposed = np.arange(kernel.n_states) == state
    while not exposed.all():
        cornered = (kernel.expect(exposed.astype(np.float64)) > 0).all(1) & ~exposed
        if not cornered.any():
            return True
        exposed |= cornered
    return False
