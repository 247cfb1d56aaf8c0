"""Planning as a linear program over occupancy measures, solved by scipy's HiGHS and checked."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from omdp_lib.core.types import Array, IntArray
from omdp_lib.core.weights import TIE
from omdp_lib.models.chains.absorbing import discounting
from omdp_lib.models.chains.stationary import LongRun
from omdp_lib.models.kernel import Kernel
from omdp_lib.models.planners import choice, criteria
from omdp_lib.models.solution import ConvergenceError

GAP = 1e-11
"""The duality gap that is accepted, relative to the rewards that the solution collects."""

Vertex: TypeAlias = tuple[IntArray, int, Array]
"""An action for each state, the state to start from, and the dual variables."""


@dataclass(frozen=True, eq=False)
class LPSolution:
    """Optimal solutions of the occupancy program and of its dual.

    Attributes
    ----------
    occupancy : array [x, a]
        The best occupancy measure omega. It sums to 1.
    v : array [x]
        The dual variables of the flow constraints. They satisfy ``v >= r + discount * P v``,
        or without a discount ``objective + v >= r + P v``, with equality where omega is
        positive. In states that omega does not visit they need not be the optimal values.
    objective : float
        ``sum(omega * r)``. With a discount it is ``(1 - discount) * v[start]``. Without, it is
        the best gain from any state, which in a communicating MDP is the gain from all.
    """

    occupancy: Array
    v: Array
    objective: float


def solve(kernel: Kernel, r: Array, start: int, discount: float | None) -> LPSolution:
    """Maximise ``sum(omega * r)`` over the ``omega[x, a] >= 0`` whose flows balance.

    With a discount b, the flow out of each state y is ``(1 - b) 1{y = start}`` plus b times the
    flow into it. Without one, the two flows are equal and omega sums to 1.

    HiGHS works to absolute tolerances, and drops small coefficients. So only its choice of
    actions is kept: their occupancy measure is found afresh, and its dual variables must prove
    that optimal. If they do not, policy iteration, which pivots in many states at once, decides.
    """
    if (found := _highs(kernel, r, start, discount)) is not None:
        solution, slack, rounding = _complete(kernel, r, discount, *found)
        omega = solution.occupancy
        allowed = GAP * (omega * np.abs(r)).sum() - 1e-15 * rounding
        if (slack >= -allowed).all() and (omega * (slack - allowed)).sum() <= 0:
            return solution
    found = _policy_iteration(kernel, r, start, discount)
    solution, slack, rounding = _complete(kernel, r, discount, *found)
    size = (solution.occupancy * np.abs(r)).sum()
    if (slack < -choice.WIDEST_TIE * size - TIE * rounding).any():
        raise ConvergenceError(
            "the linear program did not converge: rounding hides its dual solution. "
            "solve finds the best policy without one"
        )
    return solution


def _complete(
    kernel: Kernel, r: Array, discount: float | None, actions: IntArray, start: int, v: Array
) -> tuple[LPSolution, Array, Array]:
    """Return a vertex's solution, the slack of its dual constraints and the size of their terms."""
    omega = occupancy(kernel, np.eye(r.shape[1])[actions], start, discount)
    objective, b = float((omega * r).sum()), 1.0 if discount is None else discount
    advantage, size = choice.advantages(kernel, r, b * v, np.abs(v))
    level = objective if discount is None else (1 - b) * v[:, None]
    return LPSolution(omega, v, objective), level - advantage, size + np.abs(level)


def occupancy(kernel: Kernel, policy: Array, start: int, discount: float | None) -> Array:
    """Return the feasible point ``omega[x, a]`` that ``policy[x, a]`` gives from `start`."""
    chain, nu = kernel.under(policy), (np.arange(kernel.n_states) == start).astype(np.float64)
    if discount is None:
        mu = LongRun(chain).distribution(nu)
    else:
        mu = discounting(chain, discount).visits(nu)
    return mu[:, None] / mu.sum() * policy


def _highs(kernel: Kernel, r: Array, start: int, discount: float | None) -> Vertex | None:
    from scipy import optimize, sparse

    X, A = r.shape
    outflow: Any = sparse.kron(sparse.eye_array(X), np.ones((1, A)))
    inflow = sparse.csr_array(kernel.matrix).T
    flows: Any
    if discount is None:
        flows = sparse.vstack([outflow - inflow, sparse.csr_array(np.ones((1, X * A)))])
        supply = np.arange(X + 1) == X
    else:
        # Solved for omega / (1 - b), which keeps the supply well above the solver's tolerance.
        flows, supply = outflow - discount * inflow, np.arange(X) == start
    unit = np.abs(r).max() or 1.0
    options: Any = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    # With many successors the simplex method's bases fill in. Either method ends at a vertex.
    tangled = X > 100 and inflow.nnz > 4 * X * A
    result: Any = optimize.linprog(
        -r.ravel() / unit,
        A_eq=flows,
        b_eq=supply,
        method="highs-ipm" if tangled else "highs",
        options=options | {"presolve": not tangled},
    )
    if not result.success:
        return None
    omega = result.x.reshape(X, A)
    first = int(omega.sum(1).argmax()) if discount is None else start
    return omega.argmax(1), first, 0.0 - unit * result.eqlin.marginals[:X]


def _policy_iteration(kernel: Kernel, r: Array, start: int, discount: float | None) -> Vertex:
    best = criteria.plan(kernel, start, None, r, discount, None, None)
    if discount is not None:
        return best.policy.argmax(1), start, best.v
    # A move to a lower gain may raise the bias. Adding enough of the gains outweighs that.
    below = best.gains - best.gains.max()
    falls = -kernel.expect_move(lambda x, y: below[y] - below[x])
    excess = best.q - best.v[:, None] + below[:, None]
    binding = (falls > 0) & (excess > GAP * np.abs(r) + TIE * np.abs(best.v[:, None]))
    weight = (excess[binding] / falls[binding]).max(initial=0)
    return best.policy.argmax(1), int(below.argmax()), best.v + weight * below
