"""Models large enough to reach each sparse method."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from omdp_lib.models.chains import refinement, state_reduction, stationary
from omdp_lib.models.mdp import MDP
from tests.models import oracles


def torus(n):
    """A periodic walk on an n by n torus, where each action leans one way."""
    x, steps = np.arange(n * n).reshape(n, n), [(1, 0), (-1, 0), (1, 1), (-1, 1)]
    y = np.stack([np.roll(x, *step).ravel() for step in steps], axis=1)
    p = np.tile(0.24 + 0.04 * np.eye(4), (n * n, 1)).ravel()
    return sparse.csr_array((p, (np.arange(p.size) // 4, np.repeat(y, 4, axis=0).ravel())))


MODELS = {
    "random": lambda X: oracles.random_sparse(0, X, 3, 5),
    "deterministic": lambda X: oracles.random_sparse(1, X, 3, 1),
    "multichain": lambda X: sparse.block_diag(
        [oracles.random_sparse(seed, X // 2, 2, 4) for seed in (2, 3)]
    ),
    "queue": lambda X: oracles.corridor(X, [(0.35, 0.35, 0.3), (0.6, 0.1, 0.3)]),
    "walk": lambda X: oracles.corridor(X, [(0.5, 0, 0.5), (0.25, 0.5, 0.25)]),
    "torus": lambda X: torus(round(X**0.5)),
}


def problem(name, X):
    mdp = MDP(MODELS[name](X))
    return mdp, np.random.default_rng(0).random((mdp.n_states, mdp.n_actions))


@pytest.mark.parametrize("name", MODELS)
def test_sparse_equals_dense(name):
    mdp, r = problem(name, 520)
    dense = MDP(mdp.P.toarray().reshape(*r.shape, -1))
    for criterion in {}, {"discount": 0.99}, {"horizon": 10}:
        ours, theirs = mdp.solve(r, **criterion), dense.solve(r, **criterion)
        assert_allclose(ours.v, theirs.v, rtol=1e-8, atol=1e-8)
        assert_allclose(ours.policy, theirs.policy)


@pytest.mark.parametrize("name", MODELS)
def test_large_solutions_certify_themselves(name):
    """Values that satisfy the optimality equation, and an occupancy that earns them."""
    mdp, r = problem(name, 3600)
    best = mdp.solve(r, discount=0.99)
    assert_allclose((r + 0.99 * mdp.expect(best.v)).max(1), best.v, rtol=1e-12)
    assert (mdp.occupancy(best.policy, 0.99) * r).sum() == pytest.approx(0.01 * best.value, 1e-11)
    best = mdp.solve(r)
    assert_allclose(mdp.expect(best.gains).max(1), best.gains, rtol=1e-11)
    assert_allclose((r + mdp.expect(best.v)).max(1), best.gains + best.v, atol=1e-7)
    omega = mdp.occupancy(best.policy)
    assert_allclose(mdp.push(omega), omega.sum(1), atol=1e-13)
    assert (omega * r).sum() == pytest.approx(best.gain, 1e-11)
    assert abs(omega.sum(1) @ best.v) < 1e-7


def test_iteration_bicgstab_and_lu_agree(monkeypatch):
    mdp, first = MDP(oracles.random_sparse(0, 1300, 1, 6)), np.zeros(1300)
    omega = mdp.occupancy(first)
    assert_allclose(mdp.push(omega), omega[:, 0], atol=1e-14)
    monkeypatch.setattr(stationary, "power_iteration", lambda chain, nu: None)
    assert_allclose(mdp.occupancy(first), omega, atol=1e-14)
    monkeypatch.setattr(refinement, "KRYLOV_STEPS", 2)
    assert_allclose(mdp.occupancy(first), omega, atol=1e-14)


def test_a_grid_goes_straight_to_lu(monkeypatch):
    monkeypatch.delattr(refinement.linalg, "bicgstab")
    mdp = MDP(torus(60))
    assert_allclose(mdp.occupancy(np.zeros(3600))[:, 0], 1 / 3600, rtol=1e-10)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("ties", [False, True])
def test_average_reward_of_fast_chains_agrees_with_the_linear_program(seed, ties):
    P = oracles.random_sparse(seed, 210, 3, 5)
    r = np.random.default_rng(seed).random((210, 3))
    if ties:  # The last action repeats the first.
        P, r = P[np.arange(630) - 2 * (np.arange(630) % 3 == 2)], r[:, [0, 1, 0]]
    mdp = MDP(P)
    best = mdp.solve(r)
    assert best.gain == pytest.approx(mdp.solve_lp(r).objective, rel=1e-9)
    assert_allclose(best.q.max(1), best.v, atol=1e-13)
    assert_allclose(best.policy > 0, best.q > best.v[:, None] - 1e-10)
    assert abs(mdp.occupancy(best.policy).sum(1) @ best.v) < 1e-13


def ring_of_crowds(layers, width):
    """Each layer leads at random into the next: the chain never mixes, and has no small cut."""
    n = layers * width
    x = np.arange(n).repeat(6)
    y = (x // width + 1) % layers * width + np.random.default_rng(0).integers(0, width, 6 * n)
    return sparse.csr_array((np.full(6 * n, 1 / 6), (x, y)), (n, n))


def test_bicgstab_goes_on_where_lu_is_too_dear(monkeypatch):
    monkeypatch.setattr(refinement, "MOST_WORK", 1e3)
    monkeypatch.setattr(refinement, "KRYLOV_STEPS", 30)
    monkeypatch.delattr(refinement.linalg, "splu")
    mdp = MDP(torus(40))
    mu = mdp.occupancy(np.zeros(1600), 0.999)
    assert_allclose(mu[:, 0] - 0.999 * mdp.push(mu), 0.001 * (np.arange(1600) == 0), atol=1e-15)


def test_a_chain_that_suits_no_method_is_refused(monkeypatch):
    monkeypatch.setattr(refinement, "MOST_WORK", 1e6)
    monkeypatch.setattr(refinement, "KRYLOV_STEPS", 2)
    with pytest.raises(ValueError, match=r"mix too slowly .* the limit is 1e\+06"):
        MDP(ring_of_crowds(30, 100)).occupancy(np.zeros(3000))


def test_the_work_of_lu_is_told_from_the_cuts():
    grid = torus(150)[::4]
    n = grid.shape[0]
    to_start = sparse.csr_array((np.ones(n), (np.arange(n), np.zeros(n, int))), (n, n))
    for cheap in grid, grid + to_start, sparse.block_diag([torus(30)[::4]] * 25):
        assert refinement._cuts(cheap)[1] < 1e-3 * refinement.MOST_WORK
    assert refinement._cuts(ring_of_crowds(10, 4000))[1] > refinement.MOST_WORK


def test_the_interior_point_method_ends_at_an_optimal_vertex():
    mdp, r = problem("random", 150)
    program, best = mdp.solve_lp(r, 0.99), mdp.solve(r, 0.99)
    assert_allclose(program.occupancy, mdp.occupancy(best.policy, 0.99), atol=1e-10)
    assert np.count_nonzero(program.occupancy, axis=1).max() == 1


@pytest.mark.parametrize("method", ["LU", "BiCGSTAB"])
def test_refinement_gives_every_state_its_own_digits(monkeypatch, method):
    """Far from the start the occupancy is below 1e-30, and there a penalty of 1e60 is paid."""
    if method == "BiCGSTAB":
        monkeypatch.setattr(refinement, "MOST_WORK", 0)
    P, first = torus(36)[::4], np.zeros(36**2)
    mdp, dense = MDP(P), MDP(P.toarray()[:, None])
    omega = dense.occupancy(first, 0.1)
    r = np.where(omega == omega.min(), -1e60, 1e30 * omega - 2e30)
    v = dense.evaluate(first, r, 0.1).v
    monkeypatch.setattr(state_reduction, "LITTLE_FILL", -1)
    monkeypatch.delattr(state_reduction, "dense")
    assert omega.min() < 1e-30
    assert_allclose(mdp.occupancy(first, 0.1), omega, rtol=1e-12)
    assert_allclose(mdp.evaluate(first, r, 0.1).v, v, rtol=1e-12)
