"""Total reward until termination: the stochastic shortest path problem.

A policy has terminated once it is paid 0 for ever, as it is in an absorbing goal. It is proper if
that happens with probability 1 from every state. Policy iteration begins at a proper policy, and
can leave the proper ones only by finding a cycle that pays (Bertsekas and Tsitsiklis, An analysis
of stochastic shortest path problems, 1991).
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from omdp_lib.core.types import Array, BoolArray
from omdp_lib.core.weights import TIE
from omdp_lib.models.chains import graph
from omdp_lib.models.chains.absorbing import absorbed_at
from omdp_lib.models.chains.stationary import LongRun
from omdp_lib.models.kernel import Kernel
from omdp_lib.models.planners import choice, discounted
from omdp_lib.models.planners.comparison import Comparison, Equation
from omdp_lib.models.solution import ConvergenceError


class Values(NamedTuple):
    """A policy's totals ``v[x]``, and the totals of its rewards' absolute values."""

    v: Array
    size: Array
    comparison: Comparison
    """It has a last column, for terminating at once."""


def evaluate(kernel: Kernel, policy: Array, r: Array) -> Array:
    """Return the total reward ``[x]`` of ``policy[x, a]``, which must be proper."""
    chain = kernel.under(policy)
    recurrent = graph.class_labels(chain) >= 0
    for x in np.flatnonzero(recurrent & ((policy > 0) & (r != 0)).any(1))[:1]:
        raise ValueError(
            f"the total reward is unbounded or has no limit: policy returns to state {x} for "
            "ever, and its reward there is not 0. Use a discount below 1 or a horizon"
        )
    return absorbed_at(chain, recurrent).totals(choice.mean(policy, r))


def solve(kernel: Kernel, r: Array) -> tuple[Array, Array]:
    """Return the best proper policy and its values. Of equally good ones, it ends soonest.

    Below, state 0 may wait for nothing, or take 1 and end. Waiting ties, but would never collect.

    >>> solve(Kernel(np.eye(2)[[0, 1, 1, 1]]), np.array([[0.0, 1.0], [0.0, 0.0]]))[0][0]
    array([0., 1.])
    """
    idle = graph.sustainable(kernel, r == 0)
    options = np.column_stack([np.ones(r.shape, dtype=bool), idle.any(1)])
    policy, values, best = improve(kernel, r, _first_policy(kernel, r, options[:, -1]), options)
    _refuse_hidden_cycles(kernel, r, best[:, :-1], values.comparison.scale[:, :-1])
    # Among the best actions, take those that need the fewest steps to a state where ending is best.
    ends = best[:, -1]
    best[ends, :-1] = False
    policy[ends] = best[ends]
    _, steps, soonest = improve(kernel, np.full(r.shape, -1.0), policy, best, exact=False)
    actions = np.where(ends[:, None], idle, soonest[:, :-1])
    policy = (
        choice.evenly(actions) if steps.comparison.sure else graph.head_for(kernel, ends, actions)
    )
    v = evaluate(kernel, policy, r)
    # Actions that tie to rounding in one step may still lose over a very long stay.
    if (values.v - v > choice.WIDEST_TIE * values.size).any():
        raise ConvergenceError(choice.BLURRED)
    return policy, v


def improve(
    kernel: Kernel, r: Array, policy: Array, options: BoolArray, exact: bool = True
) -> tuple[Array, Values, BoolArray]:
    """Run policy iteration over the `options`, from a proper `policy`.

    Both are ``[x, a]`` with one more action, the last, which terminates at once and pays 0.
    If `exact`, ties that are too wide to vouch for are an error.
    """
    policy, values, best = choice.policy_iteration(
        policy,
        lambda pi: _values(kernel, r, pi, options),
        lambda values, tie: values.comparison.best(tie, options),
    )
    if exact and not values.comparison.sure:
        raise ConvergenceError(choice.BLURRED)
    return policy, values, best


def _refuse_hidden_cycles(kernel: Kernel, r: Array, best: BoolArray, scale: Array) -> None:
    """Raise if the `best` actions form a cycle whose pay is lost in the rounding of the values."""
    lost = best & (r > 0) & (TIE * scale > 1e-3 * r)
    if lost.any() and (lost & graph.recurrent_pairs(kernel, best)).any():
        raise ConvergenceError(
            "the total reward may be unbounded: a policy can collect a positive reward again and "
            "again, and it is too small beside the values for rounding to tell"
        )


def _first_policy(kernel: Kernel, r: Array, idle: BoolArray) -> Array:
    """Return a far-sighted discounted optimum, made proper by heading for the `idle` states."""
    for x in np.flatnonzero(np.isinf(graph.any_action(kernel).hops(idle)))[:1]:
        raise ValueError(
            f"the total reward is unbounded or has no limit: from state {x} no policy reaches a "
            "state where it can be paid 0 for ever, such as an absorbing goal. "
            "Use a discount below 1 or a horizon"
        )
    policy, values = discounted.solve(kernel, r, discounted.FAR_SIGHTED, exact=False)
    ends = idle & (values.level + values.v <= 0)
    stuck = np.isinf(kernel.under(policy).hops(ends))
    policy = np.where(stuck[:, None], graph.head_for(kernel, idle), policy)
    ends |= stuck & idle
    return np.column_stack([policy * ~ends[:, None], ends])


def _values(kernel: Kernel, r: Array, policy: Array, options: BoolArray) -> Values:
    ends = policy[:, -1] > 0
    pi = np.where(ends[:, None], 1 / r.shape[1], policy[:, :-1])
    chain, r_pi, r_abs = kernel.under(pi), choice.mean(pi, r), choice.mean(pi, np.abs(r))
    if np.isinf(hops := chain.hops(ends)).any():
        raise _unbounded(chain, r_pi, r_abs, np.isinf(hops))
    equation = Equation(chain, ends, r_pi, r_abs)
    v, size = equation.N.totals(r_pi), equation.N.totals(r_abs)
    advantage, scale = choice.advantages(kernel, r, v, size)
    rough = Comparison(np.column_stack([advantage, -v]), np.column_stack([scale, size]))
    losses = partial(equation.losses, size=size)
    return Values(v, size, equation.sharpen(kernel, r, v, size, rough, options, losses))


def _unbounded(chain: Kernel, r: Array, r_abs: Array, endless: BoolArray) -> ValueError:
    """Explain why improving a proper policy gave one that never ends from the `endless` states."""
    long_run = LongRun(chain)
    pays = long_run.average(r) > TIE * long_run.average(r_abs)
    for x in np.flatnonzero(pays & endless & long_run.references)[:1]:
        return ValueError(
            f"the total reward is unbounded: a policy can return to state {x} for ever, and gains "
            "on average each time. Use a discount below 1 or a horizon"
        )
    return ConvergenceError(choice.BLURRED)
