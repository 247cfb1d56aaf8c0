"""The checks of the exercises in "Online shortest paths"."""

from collections.abc import Callable

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.exercises.checking import Exercise, expect, require
from omdp_lib.instances.layered import fork, random_layered
from omdp_lib.learners.projection.known_transitions import project
from omdp_lib.models.layered import LayeredMDP

Projection = Callable[[Array, Array], Array]

balanced = Exercise("The projection without Newton's method")


def _compare(answer: Projection, mdp: LayeredMDP, w: Array, nearest: Array) -> None:
    X, A = w.shape
    P = mdp.flow_matrix.reshape(X, A, X) + np.eye(X)[:, None]
    got = answer(P, w)
    if np.shape(got) != w.shape:
        expect(got, nearest, "The projection")
    got = np.asarray(got, float)
    require(
        np.isfinite(got).all(),
        "Some entries are not numbers. Does the start state get its inflow of 1? And check the "
        "signs: a state with too much outflow needs a larger v, which lowers its own weights.",
    )
    outflow, inflow = got.sum(1), np.eye(X)[0] + np.einsum("xa,xay->y", got, P)
    require(
        not np.allclose(outflow, 1),
        "Your rows sum to 1, as a policy's do. Return the occupancy measure, in which each layer "
        "sums to 1.",
    )
    require(
        not np.isclose(got.sum(), 1),
        "Your whole table sums to 1, but in an occupancy measure each layer does. Once the flows "
        "agree there is nothing left to normalise.",
    )
    worst = np.abs(inflow - outflow).argmax()
    require(
        np.allclose(inflow, outflow, rtol=0, atol=1e-6),
        f"This is not an occupancy measure: {inflow[worst]:.7g} flows into state {worst}, and "
        f"{outflow[worst]:.7g} flows out. Repeat the step until the two agree in every state.",
    )
    myopic = mdp.occupancy(w / w.sum(1, keepdims=True))
    mistakes = {
        "That is the occupancy measure of the policy proportional to w, which is not the nearest "
        "one. In the projection, the weights of later layers change the earlier choices.": myopic
    }
    expect(got, nearest, "The projection", mistakes, tolerance=1e-5)


@balanced.check
def by_hand(answer: Projection) -> None:
    """Sends 3/4 of the walks to the ring road, in the step that we worked by hand."""
    w = np.array([[2, 2], [9, 9], [1, 1]]) / 4
    _compare(answer, fork(L=2, slip=0), w, np.array([[6, 2], [3, 3], [1, 1]]) / 8)


@balanced.check
def already_there(answer: Projection) -> None:
    """Leaves an occupancy measure where it is."""
    mdp = fork()
    omega = mdp.occupancy(np.tile([0.7, 0.3], (5, 1)))
    _compare(answer, mdp, omega, omega)


@balanced.check
def at_random(answer: Projection) -> None:
    """Agrees with Newton's method when the moves are random."""
    rng = np.random.default_rng(0)
    for sizes, A in [([1, 2], 3), ([1, 3, 2], 2)]:
        mdp, w = random_layered(sizes, A), rng.uniform(0.1, 3, (sum(sizes), A))
        _compare(answer, mdp, w, np.exp(project(mdp, np.log(w))))
