"""The policy dartboard's exact expected regret, from the joint distribution of policy and state."""

from dataclasses import dataclass

import numpy as np

from omdp_lib.core import progress
from omdp_lib.core.sampling import Streams
from omdp_lib.core.sums import running_totals
from omdp_lib.core.types import Array, IntArray
from omdp_lib.core.weights import softmax
from omdp_lib.game.adversary import Oblivious
from omdp_lib.game.engine.loop import checkpoints
from omdp_lib.game.engine.players import started
from omdp_lib.game.problem import RunningTotal
from omdp_lib.game.settings.changing import Changing
from omdp_lib.learners.changing.policy_dartboard import PolicyDartboard
from omdp_lib.learners.switching.dartboard import keep_probability


@dataclass(frozen=True, repr=False, eq=False)
class ExactRegret:
    """Expectations over all of the learner's and the walk's randomness, at the checkpoints `t`.

    Attributes
    ----------
    regret
        ``[checkpoint]``: the sum of `choosing` and `lag`.
    choosing
        The regret if each policy, when chosen, earned what it would have earned from the start.
    lag
        What is lost because the learner is not where its policy would be. It may be negative.
    switches
        The changes of policy so far.
    totals
        ``[checkpoint, n]``: each policy's total reward.
    law
        ``[checkpoint, n]``: the distribution of the policy for the following step.
    joint
        ``[n, x]``: the joint distribution of policy and state after the last step.
    """

    t: IntArray
    regret: Array
    choosing: Array
    lag: Array
    switches: Array
    totals: Array
    law: Array
    joint: Array

    def __repr__(self) -> str:
        return (
            f"regret {self.regret[-1]:.3f} = choosing {self.choosing[-1]:.3f} "
            f"+ lag {self.lag[-1]:.3f}, with {self.switches[-1]:.2f} switches"
        )


def propagate(M: Array, policies: Array, P: Array, keep: Array, p: Array) -> tuple[Array, Array]:
    """Return one step's distribution ``[x, a]``, and the joint one ``M[n, x]`` after it."""
    omega = (M[:, :, None] * policies).reshape(len(M), -1)
    moved = omega.dot(P.reshape(-1, M.shape[1]))
    return omega.sum(0), keep[:, None] * moved + p[:, None] * (1 - keep).dot(moved)


def exact_regret(learner: PolicyDartboard, problem: Changing, seed: int = 0) -> ExactRegret:
    """Return the `ExactRegret` of a `PolicyDartboard` on a `Changing` problem, with no sampling.

    If the rewards are random, they are those that a single run with this `seed` meets.

    Examples
    --------
    >>> import omdp_lib as om
    >>> exact = om.exact_regret(om.PolicyDartboard(), om.instances.two_shores(1000))
    >>> print(f"{exact.regret[-1]:.6f}")
    2.156627
    """
    if type(learner) is not PolicyDartboard:
        raise ValueError(f"learner is {learner!r}, but it must be an om.PolicyDartboard()")
    if not isinstance(problem, Changing):
        raise ValueError(f"problem is {problem!r}, but it must be an om.Changing")
    if not isinstance(problem.adversary, Oblivious):
        raise ValueError("problem has adaptive rewards, but the exact regret needs oblivious ones")
    streams = Streams.from_seed(seed)
    player = started(learner, problem.task(1, streams.learner))
    assert isinstance(player, PolicyDartboard)
    fixed, eta, G = player.counterfactual, player.eta, player.board.G
    blocks, t = problem.adversary.blocks(streams.adversary, 1), checkpoints(problem.T)
    M, running, parts = fixed.nu / len(G), RunningTotal(), []

    with progress.reporting(problem.T, "step") as report:
        for begin, end in problem.dynamics.spans(problem.policies.size):
            rewards, P = blocks(begin, end), problem.dynamics.block(begin, end)
            r_bar = fixed.advance(rewards, P)
            totals = running_totals(G, r_bar)
            G, p, r = totals[:, -1], softmax(eta * totals[..., 0]).T, r_bar[..., 0].T
            keep = 0 * r if learner.redraw else keep_probability(1 - r, 0, eta, eta)
            steps = np.empty((len(P), problem.n_states * problem.n_actions))
            for i in range(len(P)):
                steps[i], M = propagate(M, fixed.policies, P[i], keep[i], p[i + 1])
            M /= M.sum()
            earned = (steps * rewards.reshape(-1, len(P)).T).sum(1)
            switched = (p[:-1] * (1 - keep) * (1 - p[1:])).sum(1)
            rows = np.vstack([earned, (p[:-1] * r).sum(1), switched, r.T])
            ends = (t[(t > begin) & (t <= end)] - begin).astype(np.intp)
            sums = running(rows[..., None], ends)[..., 0].copy()
            sums[2] -= switched[ends - 1]  # a switch counts in the step that it leads to
            if len(ends):
                parts.append(sums)
            report(end / problem.T, None)

    sums = np.concatenate(parts, axis=1)
    (earned, imagined, switches), G = sums[:3], sums[3:]
    best, law = G.max(0), softmax(eta * G).T
    return ExactRegret(t, best - earned, best - imagined, imagined - earned, switches, G.T, law, M)
