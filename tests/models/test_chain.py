"""Stationary laws, recurrent classes and state laws."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from omdp_lib.models.chain import Chain
from omdp_lib.models.solution import ConvergenceError
from tests.models import oracles

storage = pytest.mark.parametrize("store", [np.array, sparse.csr_array], ids=["dense", "sparse"])


@storage
@pytest.mark.parametrize(
    ("P", "mu"),
    [
        ([[0, 1, 0], [0.5, 0, 0.5], [0, 1, 0]], [0.25, 0.5, 0.25]),
        ([[1 - 1e-17, 1e-17], [2e-17, 1 - 2e-17]], [2 / 3, 1 / 3]),
        ([[1, 1e-200], [1, 0]], [1, 1e-200]),
        ([[1, 1e-17, 0], [0, 0, 1], [0, 1, 0]], [0, 0.5, 0.5]),
        ([[1]], [1]),
    ],
)
def test_known_stationary_laws(store, P, mu):
    assert_allclose(Chain(store(P)).stationary(), mu, rtol=1e-15, atol=0)


@storage
def test_several_recurrent_classes_are_named(store):
    with pytest.raises(ValueError, match=r"no unique .* 3 recurrent .* \[0\] .* \[1\]"):
        Chain(store(np.eye(3))).stationary()


@storage
@pytest.mark.parametrize("seed", range(25))
def test_classes_and_long_run_laws_match_exact_arithmetic(store, seed):
    P = oracles.awkward(seed, most_states=6)[0][:, 0]
    limit = np.column_stack([oracles.exact_gain_and_bias(P, e)[0] for e in np.eye(len(P))])
    classes = {tuple(np.flatnonzero(row > 1e-20)) for x, row in enumerate(limit) if row[x] > 1e-20}
    chain = Chain(store(P))
    assert [tuple(states) for states in chain.recurrent_classes()] == sorted(classes)
    assert_allclose([chain.long_run(x) for x in range(len(P))], limit, atol=1e-14)


@storage
def test_laws_are_matrix_powers(store):
    P = np.random.default_rng(0).dirichlet(np.ones(4), 4)
    nu = np.array([0.7, 0.2, 0.1, 0])
    expected = [nu @ np.linalg.matrix_power(P, t) for t in range(6)]
    assert_allclose(Chain(store(P)).laws(nu, 5), expected)
    assert_array_equal(Chain(store(P)).laws(2, 0), [[0, 0, 1, 0]])


@pytest.mark.parametrize(("X", "dense"), [(600, True), (20_000, False)])
@pytest.mark.parametrize("order", [1, -1])
def test_a_drift_makes_probabilities_too_far_apart_for_floating_point(X, dense, order):
    P = oracles.corridor(X, [(0.8, 0.1, 0.1)[::order]])
    mu = Chain(P.toarray() if dense else P).stationary()[::order]
    assert_allclose(mu, 7 / 8 * 0.125 ** np.arange(X), rtol=1e-11, atol=1e-280)


def two_wells(X):
    back = np.where(np.arange(X) < X // 2, 0.99, 0.01)
    return oracles.corridor(X, [(back, 0.0, 1 - back)])


def test_two_wells_share_the_mass_however_deep_the_valley():
    mu = Chain(two_wells(400).toarray()).stationary()
    assert_allclose(mu, mu[::-1], rtol=1e-9, atol=1e-280)


def test_a_valley_too_deep_for_the_sparse_solver_is_reported():
    with pytest.raises(ConvergenceError, match="beyond floating point"):
        Chain(two_wells(2000)).stationary()


def test_many_absorbing_states():
    chain = Chain(sparse.eye_array(20_000))
    assert chain.long_run(7)[7] == 1
    with pytest.raises(ValueError, match="20000 recurrent classes"):
        chain.stationary()
