"""Two families of features for the queueing network."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from omdp_lib.core import memory, validate
from omdp_lib.core.types import Array, IntArray
from omdp_lib.large_scale.features import Features, table_features
from omdp_lib.large_scale.queues import Policy, QueueNetwork

MOST_FEATURES = 100_000


def hats(knots: Sequence[int]) -> Array:
    """Return ``[x, j]``, for x from 0 to the last knot: 1 at knot j, 0 at the others, and linear.

    >>> hats([0, 2]).tolist()
    [[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]]
    """
    lengths = np.arange(knots[-1] + 1)
    return np.stack([np.interp(lengths, knots, unit) for unit in np.eye(len(knots))], 1)


def hat_features(
    network: QueueNetwork, knots: Sequence[int] = (1,), decay: float = 0.5
) -> Features:
    """Return products of one action and, for each queue, a hat function times ``decay**length``.

    They know nothing of any policy, and the first weights give the uniform one. Normalisers,
    mean costs and the sampler factor over the queues, so nothing is of the size of the state space.

    Parameters
    ----------
    knots
        The lengths at which the hats peak, besides 0 and the buffer. Those beyond it are unused.
    decay
        In (0, 1]. Mass below 1e-60 of that of the empty queue stops falling, so that the policy
        is defined however long the queues are.

    Examples
    --------
    >>> hat_features(QueueNetwork((999, 999, 999, 999)), knots=[1]).d
    324
    """
    decay = validate.number("decay", validate.positive("decay", decay), 0, 1)
    inner = {validate.count(f"knots[{i}]", knot, 0) for i, knot in enumerate(knots)}
    grids = [sorted({0, full} | {k for k in inner if k < full}) for full in network.buffers]
    sizes = [len(grid) for grid in grids]
    if 4 * math.prod(sizes) > MOST_FEATURES:
        raise ValueError(
            f"knots makes {4 * math.prod(sizes):,} features, but the most is {MOST_FEATURES:,}"
        )
    shapes = [hats(g) * np.maximum(decay ** np.arange(g[-1] + 1), 1e-60)[:, None] for g in grids]
    masses = [shape.sum(0) for shape in shapes]
    laws = [shape / mass for shape, mass in zip(shapes, masses, strict=True)]
    # A length lies under two neighbouring hats.
    under = [np.searchsorted(g[1:-1], np.arange(g[-1] + 1), "right") + np.c_[:2] for g in grids]
    heights = [np.take_along_axis(law.T, j, 0) for law, j in zip(laws, under, strict=True)]
    strides = 4 * np.cumprod([1, *sizes[:0:-1]])[::-1]
    marginals = [law.mean(1) for law in laws]
    passed = [marginal.cumsum()[:-1] for marginal in marginals]

    def rows(x: IntArray, a: IntArray) -> tuple[IntArray, Array]:
        x = network.checked(x)
        columns, values = a[None], np.ones((1, len(a)))
        for length, j, height, stride in zip(x.T, under, heights, strides, strict=True):
            columns = (columns[:, None] + stride * j[:, length]).reshape(-1, len(a))
            values = (values[:, None] * height[:, length]).reshape(-1, len(a))
        return columns.T, values.T

    def draw(rng: np.random.Generator, n: int) -> tuple[IntArray, Array]:
        x = [cdf.searchsorted(rng.random(n), "right") for cdf in passed]
        return np.stack(x, 1), np.prod([p[i] for p, i in zip(marginals, x, strict=True)], 0)

    costs = reduce(np.add.outer, [np.arange(len(law)) @ law for law in laws])
    start = np.repeat(reduce(np.kron, masses), 4)
    return Features(rows, np.repeat(costs, 4), draw, 4, start / start.sum())


def policy_features(network: QueueNetwork, policies: Sequence[Policy]) -> Features:
    """Return the occupancy measures of some policies. Finding them takes work in every state."""
    if isinstance(policies, str) or not len(policies):
        raise ValueError(f"policies is {policies!r}, but it must be a list of one or more policies")
    jobs = network.cost(network.states()).reshape(*network.shape, 1)
    memory.require(
        12 * jobs.size * len(policies), "a table of these features", "use fewer policies"
    )
    Phi = np.stack([network.occupancy(policy) for policy in policies], -1)
    return table_features(Phi.reshape(*network.shape, 4, -1), np.repeat(jobs, 4, -1))
