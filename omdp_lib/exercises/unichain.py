"""The checks of the exercises in "MDPs that never restart"."""

import math
from collections.abc import Callable

import numpy as np

from omdp_lib import models
from omdp_lib.core.types import Array
from omdp_lib.core.weights import softmax
from omdp_lib.exercises.checking import Exercise, expect, require

Policies = Callable[[Array, Array, float], Array]
Values = Callable[[Array, Array], Array]

mdpe_policies = Exercise(
    "MDP-E from the Poisson equation", without={"the library's MDPs and chains": models}
)


def _action_values(P: Array, policy: Array, r: Array, steps: int = 80) -> Array:
    """Return action values, up to a constant, by adding up the rewards of `steps` more steps."""
    q = r
    for _ in range(steps):
        q = r + P @ (policy * q).sum(1)
    return q


def _mdp_e(values: Values, rewards: Array, eta: float, keep: float = 1) -> Array:
    """Return the policies of steps 1 to T + 1, if Hedge is fed ``values(policy, r)``."""
    Q = np.zeros(rewards.shape[1:])
    policies = [softmax(Q, axis=1)]
    for r in rewards:
        Q = keep * Q + values(policies[-1], r)
        policies.append(softmax(eta * Q, axis=1))
    return np.array(policies)


def _compare(answer: Policies, P: Array, rewards: Array, eta: float, what: str) -> None:
    got = answer(P, rewards, eta)
    if np.shape(got) == rewards.shape:
        require(
            np.allclose(np.sum(got, axis=2), 1),
            "In each step and each state, the probabilities of the actions should sum to 1.",
        )

    def q(policy: Array, r: Array) -> Array:
        return _action_values(P, policy, r)

    right = _mdp_e(q, rewards, eta)
    uniform = right[0]
    variants: dict[str, Values] = {
        "That is the myopic learner: feed Hedge the action values, not the rewards.": (
            lambda policy, r: r
        ),
        "You look only one step ahead. The bias h adds up all the later steps.": (
            lambda policy, r: _action_values(P, policy, r, steps=1)
        ),
        "You evaluate the first policy in every step. Evaluate the one in force.": (
            lambda policy, r: q(uniform, r)
        ),
        "Check the sign: a larger action value earns a larger weight.": (
            lambda policy, r: -q(policy, r)
        ),
        "The rate eta is missing from the exponent.": lambda policy, r: q(policy, r) / eta,
    }
    mistakes = {
        "Your learner sees the future: a policy may use only the rewards before it.": right[1:],
        "There is a policy too many: leave out the one after the last step.": right,
        **{text: _mdp_e(values, rewards, eta)[:-1] for text, values in variants.items()},
        "You use only the latest action values, where Hedge uses their sum.": (
            _mdp_e(q, rewards, eta, keep=0)[:-1]
        ),
    }
    expect(got, right[:-1], what, mistakes)


@mdpe_policies.check
def by_hand(answer: Policies) -> None:
    """Turns towards a busy station in light traffic, by the values that we found by hand."""
    P = np.array([[[0.8, 0.2], [0.2, 0.8]]] * 2)
    rewards = np.array([[[1.0, 1.0], [0.0, 0.0]]] * 2)
    _compare(answer, P, rewards, math.log(3) / 0.6, "The table of policies")


@mdpe_policies.check
def at_random(answer: Policies) -> None:
    """Agrees, on random MDPs, with action values that are summed step by step."""
    rng = np.random.default_rng(0)
    for T, X, A, eta in [(5, 3, 3, 0.7), (4, 4, 2, 2.0), (3, 1, 3, 0.5)]:
        P = 0.7 * rng.dirichlet(np.full(X, 0.3), (X, A)) + 0.3 / X
        what = f"With X = {X} and A = {A}, the table of policies"
        _compare(answer, P, rng.random((T, X, A)), eta, what)


@mdpe_policies.check
def slow_mixing(answer: Policies) -> None:
    """Looks far enough ahead when the mixing time is 10,000 steps."""
    # The state is redrawn with probability 1 / H, and only then does the action count.
    H = 10_000
    P = (1 - 1 / H) * np.eye(2)[:, None] + np.eye(2) / H
    rewards = np.array([[[1.0, 1.0], [0.0, 0.0]]] * 2)
    got = answer(P, rewards, math.log(3))
    require(
        np.shape(got) == rewards.shape and np.allclose(got[1], [0.75, 0.25], atol=1e-4),
        "Heading for the paying state is worth exactly 1 more here, but it takes thousands of "
        "steps to show. Solve the Poisson equation as a linear system, with no discount.",
    )
