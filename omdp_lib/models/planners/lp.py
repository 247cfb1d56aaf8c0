"""Planning as a linear program over occupancy measures, solved by scipy's HiGHS."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.models.kernel import Kernel
from omdp_lib.models.solution import ConvergenceError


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
    """
    from scipy import optimize, sparse

    X, A = r.shape
    outflow: Any = sparse.kron(sparse.eye_array(X), np.ones((1, A)))
    inflow = sparse.csr_array(kernel.matrix).T
    flows: Any
    if discount is None:
        flows, supply = (
            sparse.vstack([outflow - inflow, sparse.csr_array(np.ones((1, X * A)))]),
            np.arange(X + 1) == X,
        )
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
        raise ConvergenceError(f"the linear program did not converge: {result.message}")
    omega = np.maximum(result.x, 0).reshape(X, A)
    omega /= omega.sum()
    return LPSolution(omega, 0.0 - unit * result.eqlin.marginals[:X], float((omega * r).sum()))
