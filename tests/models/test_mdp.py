"""The MDP object: its primitives, its policies, and bad input."""

import itertools
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from omdp_lib.models.chain import Chain
from omdp_lib.models.mdp import MDP
from omdp_lib.models.policies import deterministic_policies, policy_of
from tests.models.oracles import both

P = np.array([[[0.7, 0.2, 0.1], [0, 1, 0]], [[0.5, 0, 0.5], [0, 0, 1]], [[1, 0, 0], [0.3, 0.7, 0]]])
R = np.arange(6.0).reshape(3, 2)
each = pytest.mark.parametrize("mdp", both(P), ids=["dense", "sparse"])


@each
@pytest.mark.parametrize("batch", [(), (1,), (4,), (3, 2)])
def test_expect_and_push_take_trailing_axes(mdp, batch):
    rng = np.random.default_rng(0)
    v, omega = rng.random((3, *batch)), rng.random((3, 2, *batch))
    assert_allclose(mdp.expect(v), np.einsum("xay,y...->xa...", P, v))
    assert_allclose(mdp.push(omega), np.einsum("xay,xa...->y...", P, omega))


@each
@pytest.mark.parametrize(("x", "a"), list(itertools.product(range(3), range(2))))
def test_step_follows_P_and_never_draws_an_impossible_state(mdp, x, a):
    u = np.append((np.arange(1000) + 0.5) / 1000, [0, 0.5, 0.3, np.nextafter(1, 0)])
    y = mdp.step(np.full(len(u), x), np.full(len(u), a), u)
    assert_allclose(np.bincount(y[:1000], minlength=3) / 1000, P[x, a])
    assert (P[x, a, y] > 0).all()


def test_a_stored_zero_is_not_a_move():
    stored = sparse.csr_array(([0.0, 1.0, 0.5, 0.5], [0, 1, 1, 1], [0, 2, 4]), (2, 2))
    assert MDP(stored).step(np.array([0]), np.array([0]), np.array([0.0])) == 1
    assert stored.nnz == 4


@each
def test_the_chain_of_a_policy(mdp):
    pi = np.array([[0.5, 0.5], [1, 0], [0.1, 0.9]])
    assert_allclose(sparse.csr_array(mdp.chain(pi).P).toarray(), np.einsum("xa,xay->xy", pi, P))


def test_the_model_keeps_its_own_read_only_copy():
    mine = P.copy()
    mdp = MDP(mine)
    mine[:] = 0
    assert_allclose(mdp.P, P)
    for entries in mdp.P, both(P)[1].P.data, Chain(P[:, 0]).P:
        with pytest.raises(ValueError, match="read-only"):
            entries[0] = 1


@each
def test_models_and_solutions_survive_pickling(mdp):
    copy, solution = pickle.loads(pickle.dumps((mdp, mdp.solve(R))))
    assert copy.solve(R).gain == solution.gain
    chain = mdp.chain([0, 0, 0])
    law = chain.stationary()
    assert_allclose(pickle.loads(pickle.dumps(chain)).stationary(), law)


def test_float32_rows_are_accepted():
    for mdp in both(P.astype(np.float32)):
        assert_allclose(mdp.expect(np.ones(3)), 1, rtol=1e-15)


def test_dense_problems_never_import_scipy():
    script = """
import sys
sys.modules["scipy"] = None
from omdp_lib.models.mdp import MDP
mdp, r = MDP([[[0.8, 0.2], [0.2, 0.8]]] * 2), [[0, 1], [1, 0]]
mdp.solve(r), mdp.solve(r, 0.9), mdp.solve(r, horizon=2), mdp.alpha, mdp.diameter, mdp.kappa
mdp.occupancy([0, 1]), mdp.occupancy([0, 1], 0.5), mdp.chain([0, 1]).stationary()
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_deterministic_policies_are_all_listed_once():
    policies = deterministic_policies(3, 4)
    assert_array_equal(policies.argmax(1).T, list(itertools.product(range(4), repeat=3)))
    assert (policies.sum(1) == 1).all()
    assert_array_equal(policy_of(0.1 * policies), policies)
    assert deterministic_policies(100, 1).shape == (100, 1, 1)


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


def flat(P):
    return sparse.coo_array(P.reshape(-1, 3))


mdp = MDP(P)
BAD = [
    (lambda: MDP(changed(P, (1, 0), (0.45, 0.9, 0.45))), r"P\[1, 0, :\] sums to 1.8"),
    (lambda: MDP(flat(changed(P, (1, 0), (0.45, 0.9, 0.45)))), r"P\[2, :\] sums to 1.8"),
    (lambda: MDP(flat(changed(P, (2, 1), 0))), r"P\[5, :\] sums to 0"),
    (lambda: MDP(changed(P, (1, 0, 2), np.nan)), r"P\[1, 0, 2\] is nan"),
    (lambda: MDP(flat(changed(P, (1, 0, 2), np.nan))), r"P\[2, 2\] is nan"),
    (lambda: MDP(changed(P, (0, 1), (-1, 2, 0))), r"P\[0, 1, 0\] is -1.0"),
    (lambda: MDP(flat(changed(P, (0, 1), (-1, 2, 0)))), r"P\[1, 0\] is -1.0"),
    (lambda: MDP(flat(P).astype(complex)), "P has entries of type complex"),
    (lambda: MDP(P.transpose(1, 0, 2)), r"P has shape \(2, 3, 3\)"),
    (lambda: MDP(P[:, :0]), "axis a must not be empty"),
    (lambda: MDP(1), r"P has shape \(\)"),
    (lambda: MDP([[[1], [1, 0]]]), "P must be a rectangular array"),
    (lambda: MDP(sparse.eye_array(4, 3)), r"P has shape \(4, 3\)"),
    (lambda: MDP(P, start=3), "start is 3"),
    (lambda: MDP(P, start=-1), "start is -1"),
    (lambda: Chain(P), r"P has shape \(3, 2, 3\)"),
    (lambda: Chain(flat(P)), r"P has shape \(6, 3\)"),
    (lambda: Chain(P[:, 0]).laws(5, 1), "start is 5"),
    (lambda: Chain(P[:, 0]).laws([1, 1, 0], 1), r"start\[:\] sums to 2"),
    (lambda: Chain(P[:, 0]).laws(0, 10**15), "steps is .* GiB"),
    (lambda: mdp.solve(changed(R, (2, 1), np.nan)), r"r\[2, 1\] is nan"),
    (lambda: mdp.solve_lp(changed(R, (2, 1), -np.inf)), r"r\[2, 1\] is -inf"),
    (lambda: mdp.solve(R.T), r"r has shape \(2, 3\)"),
    (lambda: mdp.solve([R, R]), r"r has shape \(2, 3, 2\)"),
    (lambda: mdp.solve([R, R], horizon=3), r"must have shape \(3, 3, 2\)"),
    (lambda: mdp.solve_lp(R, discount=1), "discount is 1, .* solve and evaluate take"),
    (lambda: mdp.solve(R, discount=np.nan), "discount is nan"),
    (lambda: mdp.solve(R, discount=1.5, horizon=2), "discount is 1.5"),
    (lambda: mdp.occupancy([0, 0, 0], discount=-0.1), "discount is -0.1"),
    (lambda: mdp.solve(R, horizon=0), "horizon is 0"),
    (lambda: mdp.solve(R, horizon=2.5), "horizon is 2.5"),
    (lambda: mdp.solve(R, horizon=10**13), "horizon is .* GiB"),
    (lambda: mdp.solve(R, terminal=[0, 0, 1]), "horizon is None"),
    (lambda: mdp.solve(R, horizon=2, terminal=[0, 1]), r"terminal has shape \(2,\)"),
    (lambda: mdp.solve(R * 1e307, horizon=100), "overflow"),
    (lambda: mdp.solve(R * 1e307, discount=0.99), "overflow"),
    (lambda: mdp.solve(R, discount=0.5).gain, "no gain"),
    (lambda: mdp.evaluate([0, 2, 0], R), r"policy\[1\] is 2"),
    (lambda: mdp.evaluate([0.5, 0.5, 0], R), r"policy\[0\] is 0.5"),
    (lambda: mdp.evaluate(np.ones((3, 2)), R), r"policy\[0, :\] sums to 2"),
    (lambda: mdp.evaluate(None, R), "policy"),
    (lambda: mdp.chain([0, 1]), r"policy has shape \(2,\)"),
    (lambda: deterministic_policies(40, 2), r"2\^40 deterministic policies .* GiB"),
    (lambda: deterministic_policies(10**9, 3), "more memory than any machine"),
]


@pytest.mark.parametrize(("call", "message"), BAD, ids=[message for _, message in BAD])
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
