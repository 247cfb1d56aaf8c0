"""KL-cost problems: the exact solver, the sampled subgradients and the descent."""

import numpy as np
import pytest
from scipy import optimize, sparse

from omdp_lib.large_scale import kl


def corridor(n=5, cost=0.1, form=np.asarray):
    P = (np.eye(n, k=1) + np.eye(n, k=-1)) / 2
    P[0, 0], P[-1] = 0.5, np.eye(n)[-1]
    return kl.KLProblem(form(P), np.append(np.full(n - 1, cost), 0), n - 1)


def tabular(problem):
    return kl.LogLinear(problem, np.eye(problem.n_states).__getitem__)


def surrogate(family, theta, penalty):
    problem = family.model
    J = family.values(theta, np.arange(problem.n_states))
    residuals = np.exp(-J) - np.exp(-problem.bellman(J))
    return J[problem.start] + penalty * problem.visits(0 * J) @ np.abs(residuals)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_corridor_has_its_known_values(form):
    expected = [1.343954, 1.153052, 0.827980, 0.430638, 0]
    assert corridor(form=form).solve() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("cost", [0, 3, 1e4])
def test_costs_that_make_z_underflow_are_solved(form, cost):
    problem, J = corridor(300, cost, form), np.zeros(300)
    for _ in range(1000):
        J[:-1] = cost + np.log(2) - np.logaddexp(-np.append(J[0], J[:-2]), -J[1:])
    assert problem.solve() == pytest.approx(J, rel=1e-8, abs=1e-8)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_passive_chain_that_all_but_never_arrives_is_steered(form):
    n, cost = 400, 2
    P = 0.01 * np.eye(n, k=1) + 0.99 * np.eye(n, k=-1)
    P[0, 0], P[-1] = 0.99, np.eye(n)[-1]
    J = np.zeros(n)
    for _ in range(3000):
        J[:-1] = cost - np.logaddexp(np.log(0.99) - np.append(J[0], J[:-2]), np.log(0.01) - J[1:])
    problem = kl.KLProblem(form(P), np.append(np.full(n - 1, cost), 0), n - 1)
    assert problem.solve() == pytest.approx(J, rel=1e-10)


def test_subgradients_are_unbiased():
    world = kl.GridWorld(plan=["S~.", ".#G"])
    family, rng = tabular(world), np.random.default_rng(0)
    theta, x = rng.uniform(0.1, 1, world.n_states), np.flatnonzero(~world.goals)
    slope = optimize.approx_fprime(theta, lambda w: surrogate(family, w, 3))
    summed = kl.Residuals(*family.rows(x), world.visits(np.zeros(world.n_states))[x])
    assert kl.subgradient(theta, family.first, summed, 3) == pytest.approx(slope, abs=1e-4)
    draws = np.array(
        [kl.subgradient(theta, family.first, r, 3) for r in family.sample(rng, 900, 5)]
    )
    assert (np.abs(draws.mean(0) - slope) <= 4 * draws.std(0) / 30 + 1e-4).all()


@pytest.mark.parametrize("penalty", [0.5, 1, 5])
def test_descent_reaches_the_exact_minimum(penalty):
    problem = corridor()
    family, mu = tabular(problem), problem.visits(np.zeros(5))[:4]
    rows, pinned = family.rows(np.arange(4))
    A = np.block([[rows, -np.eye(4)], [-rows, -np.eye(4)]])

    def least_at(z):
        bounds = [(z, z)] + [(1e-3, 1)] * 4 + [(0, None)] * 4
        lp = optimize.linprog(
            np.append(np.zeros(5), mu), A, np.append(pinned, -pinned), bounds=bounds
        )
        return penalty * lp.fun - np.log(z)

    least = optimize.minimize_scalar(least_at, bounds=(1e-3, 1)).fun
    theta = kl.descend(family, penalty, steps=20_000, eta=0.1).theta
    assert least - 1e-4 <= surrogate(family, theta, penalty) <= least + 0.05
    if penalty == 5:
        assert problem.evaluate(family.values(theta, range(5)))[0] == pytest.approx(1.344, abs=1e-3)


def test_each_step_and_the_average_match_a_calculation_by_hand():
    # One step, of cost 1, leads to the goal, so f(z) = -ln z + 5 |z - 1/e|.
    z, slopes, iterates = 0.5, [], []
    for _ in range(6):
        slopes.append(5 * np.sign(z - np.exp(-1)) - 1 / z)
        z -= 0.2 * slopes[-1] / np.linalg.norm(slopes)
        iterates.append(z)
    fit = kl.descend(tabular(kl.KLProblem([[0, 1], [0, 1]], [1, 0], 1)), 5, steps=6, eta=0.2)
    assert fit.theta[0] == pytest.approx(np.average(iterates, weights=range(1, 7)))


def test_the_states_are_never_listed():
    class Tree:
        """Forty coin tosses, each head costing 0.05: two million million states."""

        start = 1

        def cost(self, x):
            return 0.05 * (x % 2)

        def is_goal(self, x):
            return x >= 2**40

        def successors(self, x):
            return np.array([2 * x, 2 * x + 1]), np.full((2, len(x)), 0.5)

    def features(x):
        z = ((1 + np.exp(-0.05)) / 2) ** (39 - np.floor(np.log2(x))) * np.exp(-0.05 * (x % 2))
        return z[:, None] * 2

    family = kl.LogLinear(Tree(), features)
    family.initial = np.array([0.9])
    assert kl.descend(family, 10, steps=500).theta == pytest.approx([0.5], abs=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kl.KLProblem(np.eye(2), [1, 0], 1), "from state 0"),
        (lambda: kl.KLProblem([[0, 1], [0, 1]], [-1, 0], 1), r"costs\[0\] is -1"),
        (lambda: kl.KLProblem([[0, 1], [0, 1]], [1, 1], 1), "a goal must cost 0"),
        (lambda: corridor().evaluate([0, 0, np.nan, 0, 0]), r"J\[2\]"),
        (lambda: kl.LogLinear(corridor(), lambda x: np.zeros((len(x), 2))), "state 0"),
        (lambda: kl.descend(tabular(corridor()), 1, box=(0, 1)), r"box\[0\]"),
        (lambda: kl.GridWorld(plan=["S.", "G"]), "one length"),
        (lambda: kl.GridWorld(plan=["S#G"]), "never leads"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
