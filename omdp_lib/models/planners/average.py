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
from omdp_lib.models.planners.comparison import Comparison, Equation, matters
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
    reached, unsure = np.full(kernel.n_states, -np.inf), False

    def record(policy: Array) -> Values:
        values = evaluate(kernel, policy, r)
        np.maximum(reached, values.gains - 5 * TIE * values.gain_size, out=reached)
        return values

    def keeps_up(values: Values) -> bool:
        """Losses too small to see in one step can add up over a very long stay."""
        return bool((reached <= values.gains + 5 * TIE * values.gain_size).all())

    def best_actions(values: Values, tie: float) -> BoolArray:
        nonlocal unsure
        allowed, unsure = np.ones(r.shape, dtype=bool), False
        if np.ptp(values.gains) > 0:
            by_gain = _gain_test(kernel, values, allowed)
            allowed, unsure = by_gain.best(tie, allowed), not by_gain.sure
        by_bias = _bias_test(kernel, values, r, allowed)
        unsure |= not by_bias.sure
        return by_bias.best(tie, allowed)

    start = discounted.first_policy(kernel, r, discounted.FAR_SIGHTED)
    # While the chains mix fast no bias can overflow, and without ties no other policy is as good.
    with suppress(ConvergenceError):
        series = partial(evaluate_by_series, kernel, r=r)
        _, values, best = choice.policy_iteration(start, series, _near_best)
        if np.count_nonzero(best) == len(best) and mixes_fast(values.long_run.chain):
            return values
    first = discounted.solve(kernel, r, discounted.FAR_SIGHTED, start, exact=False)[0]
    policy, values, best = choice.policy_iteration(first, record, best_actions)
    if not keeps_up(values) or (unsure and not _at_ceiling(kernel, values, r)):
        raise ConvergenceError(choice.BLURRED)
    if unsure or np.array_equal(best, policy > 0):
        return values
    # Sharing among ties may join recurrent classes and so move the bias: improve once more.
    with suppress(ConvergenceError):
        shared = choice.policy_iteration(choice.evenly(best), record, best_actions)[1]
        values = shared if keeps_up(shared) and not unsure else values
    return values


def _near_best(values: Values, tie: float) -> BoolArray:
    """Mark the best actions under a constant gain, with a margin that covers every state."""
    return choice.near_best(values.q, 10 * tie * values.bias_size)


def _at_ceiling(kernel: Kernel, values: Values, r: Array) -> bool:
    """Tell whether every gain is the largest reward that can recur, which nothing can beat."""
    ceiling = r[graph.recurrent_pairs(kernel)].max()
    return bool(values.gains.min() >= ceiling - TIE * abs(ceiling))


def _gain_test(kernel: Kernel, values: Values, allowed: BoolArray) -> Comparison:
    """Compare actions by ``P rho - rho``. Within a recurrent class it is exactly 0."""
    rho, size, labels = values.gains, 1e-2 * values.gain_size, values.long_run.labels
    group = np.where(labels >= 0, labels, -1 - np.arange(len(rho)))
    scale = kernel.expect_move(lambda x, y: (group[x] != group[y]) * np.maximum(size[x], size[y]))
    rough = Comparison(kernel.expect_move(lambda x, y: rho[y] - rho[x]), scale)
    equation = Equation(values.long_run.chain, labels >= 0, 0 * rho, 0 * rho)
    losses = partial(equation.losses, size=values.gain_size)
    return equation.sharpen(kernel, 0 * scale, rho, size, rough, allowed, losses)


def _bias_test(kernel: Kernel, values: Values, r: Array, allowed: BoolArray) -> Comparison:
    """Compare actions by ``r - rho + P h - h``."""
    h, long_run, r_pi = values.v, values.long_run, choice.mean(values.policy, r)
    size = np.abs(h) + 1e-3 * np.minimum(values.bias_size, np.abs(h).max())
    excess = r - values.gains[:, None]
    advantage, scale = choice.advantages(kernel, excess, h, size)
    scale = choice.tie_scale(scale + values.gain_size[:, None], r_pi)
    largest = np.abs(r[choice.improving(advantage, scale, TIE, allowed)]).max()

    def losses(slack: Array) -> Array:
        """A tie costs at most its width in gain, and about that times the share of time there."""
        if slack.max() <= choice.WIDEST_TIE * values.gain_size.min():
            return 0 * slack
        shares = long_run.mu * matters(long_run.average(slack), values.gain_size)
        return slack * (shares + (slack > choice.WIDEST_TIE * largest))

    steps = r_pi - values.gains, np.abs(r_pi) + values.gain_size
    equation = Equation(long_run.chain, long_run.references, *steps)
    rough = Comparison(advantage, scale)
    return equation.sharpen(kernel, excess, h, values.bias_size, rough, allowed, losses)
