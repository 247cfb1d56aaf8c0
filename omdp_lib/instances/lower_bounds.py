"""The random adversaries behind the lower bounds, against which no learner can do well."""

from functools import partial
from math import sqrt

import numpy as np

from omdp_lib.core import validate
from omdp_lib.game.adversary import Blocks, Oblivious
from omdp_lib.instances.adversaries import coins, tosses


def experts_lower_bound(T: int, n_actions: int = 2) -> Oblivious:
    """Return fair coins. Every learner expects T / 2, and the luckiest action gets more."""
    return coins(T, n_actions, gap=0)


def bandit_lower_bound(T: int, n_actions: int = 2, gap: float | None = None) -> Oblivious:
    """Return fair coins, of which one, drawn anew for each run, has mean ``1/2 + gap``.

    The default gap, ``min(1, sqrt(A / T)) / 4``, is too small to be found in T pulls: with
    two actions or more, every bandit learner expects a regret of ``min(T, sqrt(A T)) / 18`` or
    more.
    """
    T, A = validate.count("T", T), validate.count("n_actions", n_actions)
    edge = min(1, sqrt(A / T)) / 4 if gap is None else validate.number("gap", gap, 0, 0.5)
    means = partial(_one_better, A, edge)
    return Oblivious(partial(tosses, means), T, A, means=means)


def _one_better(A: int, edge: float, rng: np.random.Generator, runs: int) -> Blocks:
    means = 0.5 + edge * (np.arange(A)[:, None] == rng.integers(A, size=runs))
    return lambda t: np.broadcast_to(means, (len(t), A, runs))
