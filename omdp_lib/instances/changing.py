"""Problems whose transitions change with the round."""

import math

import numpy as np

from omdp_lib.core import memory, validate
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.adversary import Oblivious
from omdp_lib.game.settings.changing import Changing
from omdp_lib.instances.adversaries import bernoulli, constant
from omdp_lib.instances.species import AGES, CLASSES, fire, fire_rewards

BURN_RULES = ((0, 0), (6, 7), (6, 11), (4, 7), (4, 11), (2, 7), (2, 11))
"""The least abundance and age at which each policy burns, but (0, 0) never does."""


def two_shores(T: int = 1000) -> Changing:
    """Return a lake with two shores, and the two policies that always make for the same one.

    Action a leads to shore a with probability 0.9 in odd steps and 0.8 in even ones, and
    otherwise to the other. A step pays 0.8 if the boat is already at shore a, and 0.2 more if a is
    in season: shore 1 at first, and the other from every hundredth step.

    >>> two_shores().mixing_time
    0.0
    """
    same = np.eye(2)

    def transitions(t: IntArray) -> Array:
        arrive = np.where(t % 2 == 0, 0.9, 0.8)[:, None, None, None]
        return np.where(np.array([same, same]), arrive, 1 - arrive)

    def rewards(t: IntArray) -> Array:
        in_season = np.not_equal.outer((t + 1) // 100 % 2, [0, 1])
        return (0.8 * same + 0.2 * in_season[:, None])[..., None]

    adversary = Oblivious(lambda rng, runs: rewards, T, (2, 2), shared=True)
    return Changing(transitions, adversary, [[0, 0], [1, 1]])


def fishing_spots(T: int, tau: float = 5.0, n_policies: int = 8, gap: float = 0.15) -> Changing:
    """Return a slow boat on a lake with two shores, whose mixing time is exactly `tau`.

    Spot a lies off shore ``a % 2``, and policy a always makes for it. With probability
    ``exp(-1 / tau)`` the boat stays where it is. Otherwise it reaches the spot's shore, unless a
    wind that turns every 25 steps, and has a strength of up to 0.1, takes it to the other. At the
    right shore a step pays 1 with probability 0.9 at spot 0, and `gap` less at the others.

    >>> round(fishing_spots(100, tau=7).mixing_time, 9)
    7.0
    """
    tau, N = validate.number("tau", tau, 0), validate.count("n_policies", n_policies)
    gap = validate.number("gap", gap, 0, 0.9)
    memory.require(20 * N * N, f"following {N:,} policies", "lower n_policies")
    kappa = math.exp(-1 / tau) if tau else 0.0
    shore = np.eye(2)[np.arange(N) % 2]
    catch = shore.T * (0.9 - gap * (np.arange(N) > 0))

    def transitions(t: IntArray) -> Array:
        wind = 0.1 * np.sin(2 * np.pi * t / 50)
        blown = np.maximum(0, np.outer(wind, [1, -1]))[:, None]
        sail = (1 - np.abs(wind))[:, None, None] * shore + blown
        return kappa * np.eye(2)[:, None] + (1 - kappa) * sail[:, None]

    rewards = bernoulli(T, (2, N), lambda t: catch)
    return Changing(transitions, rewards, [[a, a] for a in range(N)])


def shifting_climate(T: int = 500, dry_by: float = 250, recolonise: float = 0.05) -> Changing:
    """Return the reserve of `fire` in a climate that dries out. It does not mix in one step.

    Old habitat keeps a quality of 0.8 in a wet year and falls to 0.3 in a dry one. The chance of
    a dry year rises evenly from 0 to 1 in `dry_by` years. This climate is our invention.
    The rewards are `fire_rewards`. Policy 0 never burns. Policies 1 to 6 burn once the abundance
    and the age have reached (6, 7), (6, 11), (4, 7), (4, 11), (2, 7) and (2, 11).

    >>> shifting_climate().kappa
    1.0
    """
    dry_by = validate.positive("dry_by", dry_by)
    models = [fire(recolonise, old_habitat=quality) for quality in (0.8, 0.3)]
    both = np.array([mdp.expect(np.eye(mdp.n_states)) for mdp in models])

    def transitions(t: IntArray) -> Array:
        dry = np.minimum(t, dry_by) / dry_by
        return np.tensordot(np.column_stack([1 - dry, dry]), both, 1)

    abundance, age = np.divmod(np.arange(CLASSES * AGES), AGES)
    policies = [(abundance >= size) & (age >= years) & (size > 0) for size, years in BURN_RULES]
    return Changing(transitions, constant(T, fire_rewards()), policies, models[0].start)
