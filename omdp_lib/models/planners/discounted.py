"""Discounted reward: ``v = max_a (r + discount * P v)``, by policy iteration."""

from typing import NamedTuple

import numpy as np

from omdp_lib.core.types import Array, BoolArray
from omdp_lib.core.weights import TIE
from omdp_lib.models.chains import graph
from omdp_lib.models.chains.absorbing import discounting
from omdp_lib.models.chains.series import relative_values
from omdp_lib.models.kernel import Kernel
from omdp_lib.models.planners import choice
from omdp_lib.models.solution import ConvergenceError

FAR_SIGHTED = 1 - 1e-6
"""The discount whose optimal policy the undiscounted planners begin with. It is nearly always
optimal already, and its values cannot overflow on a poor policy along the way."""

LOOKAHEAD = 8
"""The most batches of value iteration spent on choosing the first policy."""

BATCH = 5
"""Steps of value iteration between two looks at the greedy policy."""

PATIENCE = 6
"""Evaluations before the first attempt at a shortcut. The wait then doubles."""

SWEEPS = 50
"""Steps of value iteration between two evaluations that are dearer than that."""

SWEPT = range(2, 50)
"""The evaluations that follow sweeps. Later ones are plain policy iteration, which must end."""


class Values(NamedTuple):
    """A policy's values, less a common `level` that would drown their differences."""

    level: float
    v: Array
    q: Array
    scale: Array
    """The scale ``[x, a]`` of the rounding errors in q."""
    dear: bool
    """Whether they took a sparse factorisation, or something as slow."""


def evaluate(kernel: Kernel, policy: Array, r: Array, discount: float) -> Values:
    """Solve ``v = r_pi + discount * P_pi v``.

    >>> values = evaluate(Kernel(np.ones((1, 1))), np.ones((1, 1)), np.ones((1, 1)), 0.75)
    >>> values.level + values.v
    array([4.])
    """
    chain, r_pi = kernel.under(policy), choice.mean(policy, r)
    if (summed := relative_values(chain, r_pi, discount)) is not None:
        rho, v = summed
        size = np.abs(v) + 1e-3 * (np.abs(v).max() + np.abs(r_pi).max())
    else:
        totals = discounting(chain, discount).totals
        rho, v = 0.0, totals(r_pi)
        if np.abs(v).min() > 10 * np.ptp(v):
            rho = (1 - discount) * v[0]
            v = totals(r_pi - rho)
        size = np.abs(v) + 1e-3 * np.minimum(totals(np.abs(r_pi - rho)), np.abs(v).max())
    q = r - rho + kernel.expect(discount * v)
    scale = choice.tie_scale(np.abs(r) + kernel.expect(discount * size), r_pi)
    dear = summed is None and chain.solve_cost > SWEEPS * kernel.n_actions
    return Values(rho / (1 - discount), v, q, scale, dear)


def solve(
    kernel: Kernel, r: Array, discount: float, first: Array | None = None, exact: bool = True
) -> tuple[Array, Values]:
    """Return the optimal policy ``[x, a]`` that shares evenly among ties, and its values.

    `first` is the `first_policy`, if the caller has it already.
    If `exact`, ties that are too wide to vouch for are an error.
    """
    count, due = 0, PATIENCE
    last: Values | None = None

    def evaluate_next(policy: Array) -> Values:
        """Evaluate `policy`. Now and then, improve it in place first."""
        nonlocal count, due, last
        if last is not None and last.dear and count in SWEPT:
            policy[:] = _swept(kernel, policy, r, discount, last)
        count += 1
        if count == due:
            due *= 2
            policy[:] = _shortcut(kernel, policy, r, discount)
        last = evaluate(kernel, policy, r, discount)
        return last

    first = first_policy(kernel, r, discount) if first is None else first
    _, values, best = choice.policy_iteration(first, evaluate_next, _best_actions)
    if exact and choice.blurred(best, values.scale, r):
        raise ConvergenceError(choice.BLURRED)
    return choice.evenly(best), values


def first_policy(kernel: Kernel, r: Array, discount: float) -> Array:
    """Iterate the values, which is cheap, until their greedy policy settles, and return that."""
    r = np.asfortranarray(r)
    q, span = r, np.inf
    v = choice.across_actions(np.maximum, q)
    greedy = q == v[:, None]
    for _ in range(LOOKAHEAD):
        for _ in range(BATCH):
            q = kernel.backup(r, discount * v)
            last, v = v, choice.across_actions(np.maximum, q)
        before, greedy = greedy, q == v[:, None]
        previous, span = span, np.ptp(v - last)
        # While the values converge fast, an action that is far behind cannot catch up.
        rivals = q >= (v - span / 4)[:, None] if span < previous / 3 else before
        if np.array_equal(rivals, greedy):
            break
    return np.ascontiguousarray(choice.evenly(greedy))


def _best_actions(values: Values, tie: float) -> BoolArray:
    return choice.unbeaten(values.q, values.scale, tie)


def _swept(kernel: Kernel, policy: Array, r: Array, discount: float, old: Values) -> Array:
    """Change `policy` where value iteration from the `old` values finds clearly better actions.

    From a policy's values the iterates only rise, and their greedy policy earns at least them.
    """
    r, q = np.asfortranarray(r - (1 - discount) * old.level), old.q
    for _ in range(SWEEPS):
        q = kernel.backup(r, discount * choice.across_actions(np.maximum, q))
    best = choice.unbeaten(q, old.scale, TIE)
    return np.where(((policy > 0) & ~best).any(1, keepdims=True), choice.evenly(best), policy)


def _shortcut(kernel: Kernel, policy: Array, r: Array, discount: float) -> Array:
    """Return a policy no worse than `policy`, by heading for the state that can improve most.

    Along a corridor, policy iteration spreads good news by one state an iteration. This spreads
    it at once. It is safe, since following in each state whichever of two policies has the
    larger value there is at least as good as either.
    """
    old = evaluate(kernel, policy, r, discount)
    top = choice.across_actions(np.maximum, old.q)
    target = np.argmax(top - old.v)
    route = graph.head_for(kernel, np.arange(kernel.n_states) == target)
    route[target] = choice.evenly(choice.near_best(old.q[[target]], 0.0))
    route = np.where((old.v < top[target])[:, None], route, policy)
    new = evaluate(kernel, route, r, discount)
    return np.where((new.level - old.level + new.v > old.v)[:, None], route, policy)
