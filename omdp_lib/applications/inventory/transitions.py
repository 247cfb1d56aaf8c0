"""One day in a shop that orders up to a level and loses the sales that it cannot make."""

from typing import Any

import numpy as np

from omdp_lib.core import labels, validate
from omdp_lib.core.types import Array


def demand_distribution(demand: Any, capacity: int) -> tuple[Array, float]:
    """Return the distribution of ``min(demand, capacity)``, and the mean of the demand itself."""
    if np.ndim(demand) == 0:
        mean = validate.number("demand", validate.positive("demand", demand), 0, 1e6)
        k = np.arange(capacity)
        below = np.exp(k * np.log(mean) - mean - np.log(np.maximum(k, 1)).cumsum())
    else:
        if hasattr(demand, "iloc") and not labels.unnamed(demand.index):
            raise ValueError(
                f"demand has the index {labels.shown(demand.index)}, but it must be 0, 1, 2, ... "
                "units: call .reindex(range(demand.index.max() + 1), fill_value=0)"
            )
        p = validate.probabilities("demand", demand)
        validate.shaped("demand", p, units=None)
        mean, below = float(p @ np.arange(len(p))), np.pad(p, (0, capacity))[:capacity]
    return np.append(below, max(0.0, 1 - below.sum())), mean


class Day:
    """The moves ``P[x, a, y]``, and the expected amounts ``[x, a]`` that cost or earn money.

    With probability `top_up` the shelf is filled unasked.
    """

    def __init__(self, demand: Array, top_up: float) -> None:
        stock = np.arange(len(demand))
        x = stock[:, None]
        evening = np.zeros((len(stock), len(stock)))
        np.add.at(evening, (x, np.maximum(x - stock, 0)), demand)
        # shelf[x, a, u] is the probability of opening with u units.
        shelf = (1 - top_up) * np.eye(len(stock))[np.maximum(x, stock)]
        shelf[..., -1] += top_up
        ordered = stock - x[..., None]
        self.P = shelf @ evening
        self.bought = (shelf * ordered).sum(-1)
        self.deliveries = (shelf * (ordered > 0)).sum(-1)
        self.sold = shelf @ (np.minimum(x, stock) @ demand)
        self.left = shelf @ (evening @ stock)
