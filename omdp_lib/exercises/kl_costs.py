"""The checks of the exercises in "Policy design with KL costs"."""

import math
from collections.abc import Callable

import numpy as np

from omdp_lib.core.types import Array, BoolArray
from omdp_lib.exercises.checking import Exercise, expect, require
from omdp_lib.large_scale import kl

Solver = Callable[[Array, Array, BoolArray], tuple[Array, Array]]

steer = Exercise("Optimal control by one linear solve", without={"om.large_scale.kl": kl})


def _cost_to_go(passive: Array, cost: Array, goal: BoolArray, on_arrival: bool = False) -> Array:
    """Return the cost-to-go by value iteration. `on_arrival` charges the next state's cost."""
    now, later = (0 * cost, cost) if on_arrival else (cost, 0 * cost)
    J = np.zeros(len(cost))
    for _ in range(400):
        J = np.where(goal, 0, now - np.log(passive @ np.exp(-later - J)))
    return J


def _rows(weights: Array) -> Array:
    return weights / weights.sum(1, keepdims=True)


def _compare(answer: Solver, passive: Array, cost: Array, goal: BoolArray) -> None:
    got = answer(passive, cost, goal)
    require(isinstance(got, tuple | list) and len(got) == 2, "Return the pair (J, P).")
    J = _cost_to_go(passive, cost, goal)
    mistakes = {
        "That is the desirability z. The cost-to-go is −ln z.": np.exp(-J),
        "Check the sign: J is −ln z.": -J,
        "A step costs what the state that it leaves costs: scale the rows, not the columns.": (
            _cost_to_go(passive, cost, goal, on_arrival=True)
        ),
    }
    expect(got[0], J, "J", mistakes)
    mistakes = {
        "Each row of P should sum to 1.": passive * np.exp(-J),
        "P leans towards expensive states: weigh by exp(−J).": _rows(passive * np.exp(J)),
        "P is the passive chain: weigh each move by the desirability of where it ends.": passive,
    }
    expect(got[1], _rows(passive * np.exp(-J)), "P", mistakes)


@steer.check
def by_hand(answer: Solver) -> None:
    """Agrees with the fair toss that we worked by hand."""
    passive = np.array([[0.5, 0.5], [0, 1]])
    _compare(answer, passive, np.array([math.log(2), 0]), np.array([False, True]))


@steer.check
def at_random(answer: Solver) -> None:
    """Agrees with value iteration on random chains, with several goals in any position."""
    rng = np.random.default_rng(0)
    for X, goals in [(4, [3]), (6, [0, 3]), (9, [4])]:
        goal = np.isin(np.arange(X), goals)
        passive = np.where(goal[:, None], np.eye(X), rng.dirichlet(np.ones(X), X))
        _compare(answer, passive, rng.uniform(0.1, 2, X) * ~goal, goal)


@steer.check
def free_steps(answer: Solver) -> None:
    """Leaves the passive chain alone when the steps are free."""
    passive = np.array([[0.2, 0.8, 0], [0.3, 0, 0.7], [0, 0, 1]])
    _compare(answer, passive, np.zeros(3), np.array([False, False, True]))
