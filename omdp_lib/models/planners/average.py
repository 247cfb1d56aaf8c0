"""Long-run average reward, by Howard's policy iteration for any chain structure.

A policy with gain rho and bias h is optimal if its actions maximise ``P rho`` and, among those
that do, ``r + P h`` (Puterman, Markov Decision Processes, 1994, chapter 9).
"""

from contextlib import suppress
from functools import partial

import numpy as np

from omdp_lib.core.types import Array, BoolArray
from omdp_lib.core.weights import TIE
from omdp_lib.models.chains import graph
from omdp_lib.models.chains.series import mixes_fast
from omdp_lib.models.kernel import Kernel
from omdp_lib.models.planners import choice, discounted
from omdp_lib.models.planners.gain_bias import Values, evaluate, evaluate_by_series
from omdp_lib.models.solution import ConvergenceError


def solve(kernel: Kernel, r: Array) -> Values:
    """Return the values of a policy whose gain is optimal from every state.

    From state 0 below, action 0 pays 9 once and then 1 for ever, and action 1 pays 0 and then 2.

    >>> kernel = Kernel(np.eye(3)[[1, 2, 1, 1, 2, 2]])
    >>> solve(kernel, np.array([[9.0, 0.0], [1.0, 1.0], [2.0, 2.0]])).gains
    array([2., 1., 2.])
    """
    try:
        return _howard(kernel, r)
    except ConvergenceError:
        # To collect bias, a policy may put off absorption until rounding drowns every choice.
        # No gain depends on what transient pairs pay, so make them pay too little to linger.
        recurrent = graph.recurrent_pairs(kernel)
        if recurrent.all():
            raise
        low = r[recurrent].min() - (np.ptp(r[recurrent]) or 1)
        return evaluate(kernel, _howard(kernel, np.where(recurrent, r, low)).policy, r)


def _howard(kernel: Kernel, r: Array) -> Values:
    """Improve the gain where possible, and otherwise the bias."""
    reached = np.full(kernel.n_states, -np.inf)

    def record(policy: Array) -> Values:
        values = evaluate(kernel, policy, r)
        np.maximum(reached, values.gains - 5 * TIE * values.gain_size, out=reached)
        return values

    def keeps_up(values: Values) -> bool:
        """Losses too small to see in one step can add up over a very long stay."""
        return bool((reached <= values.gains + 5 * TIE * values.gain_size).all())

    def best_actions(values: Values, tie: float) -> BoolArray:
        allowed = np.ones(r.shape, dtype=bool)
        if np.ptp(values.gains) > 0:
            allowed = choice.improving(*_gain_test(kernel, values), tie, allowed)
        return choice.improving(*_bias_test(kernel, values, r), tie, allowed)

    start = discounted.first_policy(kernel, r, discounted.FAR_SIGHTED)
    # While the chains mix fast no bias can overflow, and without ties no other policy is as good.
    with suppress(ConvergenceError):
        series = partial(evaluate_by_series, kernel, r=r)
        _, values, best = choice.policy_iteration(start[0], series, _near_best)
        if np.count_nonzero(best) == len(best) and mixes_fast(kernel.under(values.policy)):
            return values
    first = discounted.solve(kernel, r, discounted.FAR_SIGHTED, start, exact=False)[0]
    policy, values, best = choice.policy_iteration(first, record, best_actions)
    unsure = best.sum() > len(best) and choice.blurred(best, _bias_test(kernel, values, r)[1], r)
    if not keeps_up(values) or (unsure and not _at_ceiling(kernel, values, r)):
        raise ConvergenceError(choice.BLURRED)
    if unsure or np.array_equal(best, policy > 0):
        return values
    # Sharing among ties may join recurrent classes and so move the bias: improve once more.
    with suppress(ConvergenceError):
        shared = choice.policy_iteration(choice.evenly(best), record, best_actions)[1]
        values = shared if keeps_up(shared) else values
    return values


def _near_best(values: Values, tie: float) -> BoolArray:
    """Mark the best actions under a constant gain, with a margin that covers every state."""
    return choice.near_best(values.q, 10 * tie * values.bias_size)


def _at_ceiling(kernel: Kernel, values: Values, r: Array) -> bool:
    """Tell whether every gain is the largest reward that can recur, which nothing can beat."""
    ceiling = r[graph.recurrent_pairs(kernel)].max()
    return bool(values.gains.min() >= ceiling - TIE * abs(ceiling))


# Both tests score an action by the change that it brings, such as P h - h, and return the scale
# of that score's rounding error.


def _gain_test(kernel: Kernel, values: Values) -> tuple[Array, Array]:
    rho, size = values.gains, 1e-2 * values.gain_size
    labels = graph.class_labels(kernel.under(values.policy))
    group = np.where(labels >= 0, labels, -1 - np.arange(len(rho)))
    scale = kernel.expect_move(lambda x, y: (group[x] != group[y]) * np.maximum(size[x], size[y]))
    return kernel.expect_move(lambda x, y: rho[y] - rho[x]), scale


def _bias_test(kernel: Kernel, values: Values, r: Array) -> tuple[Array, Array]:
    h = values.v
    size = np.abs(h) + 1e-3 * np.minimum(values.bias_size, np.abs(h).max())
    score, scale = choice.advantages(kernel, r, h, size)
    scale += 1e-3 * values.gain_size[:, None]
    return score - values.gains[:, None], choice.tie_scale(scale, choice.mean(values.policy, r))
