"""The batched Poisson solver against the defining equations and against enumeration."""

import itertools

import numpy as np
import pytest
from scipy import sparse

import omdp_lib as om


def random_P(rng, X, A, stay):
    return stay * np.eye(X)[:, None] + (1 - stay) * rng.dirichlet(np.full(X, 0.5), (X, A))


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("stay", [0, 0.99])
@pytest.mark.parametrize("X", [1, 3, 70])
def test_signed_rewards_solve_the_equation(X, stay, is_sparse):
    rng = np.random.default_rng(X)
    P = random_P(rng, X, 3, stay)
    solver = om.PoissonSolver(om.MDP(sparse.csr_array(P.reshape(-1, X)) if is_sparse else P))
    policy = om.softmax(rng.normal(size=(X, 3, 4)), axis=1)
    r = rng.normal(size=(X, 3, 4)) * [1, 1e3, 1e-3, 0]
    mu, gain, v, q = solver.evaluate(policy, r)
    np.testing.assert_allclose(np.einsum("xn,xan,xay->yn", mu, policy, P), mu, atol=1e-12)
    np.testing.assert_allclose(mu.sum(0), 1)
    np.testing.assert_allclose(q, r - gain + np.einsum("xay,yn->xan", P, v), atol=1e-8)
    np.testing.assert_allclose((policy * q).sum(1), v, atol=1e-7)
    np.testing.assert_allclose((mu * v).sum(0), 0, atol=1e-7)
    assert np.ptp(solver.action_values(policy, r) - q, (0, 1)).max() < 1e-7


def test_a_periodic_chain_has_a_solution():
    cycle = om.MDP(np.roll(np.eye(70), 1, axis=1)[:, None])
    r = np.eye(70)[0][:, None, None]
    mu, gain, v, _ = om.PoissonSolver(cycle).evaluate(np.ones((70, 1, 1)), r)
    np.testing.assert_allclose([*mu[:, 0], *gain], 1 / 70)
    np.testing.assert_allclose(np.diff(v[1:, 0]), 1 / 70)


@pytest.mark.parametrize("stay", [0, 0.999])
def test_optimal_policies_beat_every_other(stay):
    rng = np.random.default_rng(0)
    mdp = om.MDP(random_P(rng, 4, 2, stay))
    r = rng.random((4, 2, 6))
    r[..., -1] = 0.5
    policy, _ = om.PoissonSolver(mdp).optimal(r)
    for n in range(6):
        gains = [mdp.evaluate(pi, r[..., n]).gain for pi in itertools.product([0, 1], repeat=4)]
        assert mdp.evaluate(policy[..., n], r[..., n]).gain == pytest.approx(max(gains), abs=1e-9)


@pytest.mark.parametrize("method", ["evaluate", "action_values"])
def test_two_recurrent_classes_are_named(method):
    solver = om.PoissonSolver(om.MDP([[[1, 0, 0]], [[0.3, 0.3, 0.4]], [[0, 0, 1]]]))
    with pytest.raises(ValueError, match="states 0 and 2 lead to different recurrent classes"):
        getattr(solver, method)(np.ones((3, 1, 1)), np.arange(3.0)[:, None, None])


@pytest.mark.parametrize("method", ["evaluate", "action_values"])
def test_a_chain_that_mixes_too_slowly_for_lu_is_refused(method):
    solver = om.PoissonSolver(om.MDP([[[1 - 1e-15, 1e-15]], [[3e-15, 1 - 3e-15]]]))
    with pytest.raises(ValueError, match="to within rounding"):
        getattr(solver, method)(np.ones((2, 1, 1)), np.arange(2.0)[:, None, None])
