"""Models from QuantEcon and pymdptoolbox, against those libraries' own solvers."""

import mdptoolbox.example
import mdptoolbox.mdp
import numpy as np
import pytest
from quantecon.markov import DiscreteDP, backward_induction
from scipy import sparse

import omdp_lib as om
from omdp_lib.interop import RewardScale, from_mdptoolbox, from_quantecon


def discrete_dp(form):
    rng = np.random.default_rng(0)
    R, Q = rng.normal(-3, 5, (6, 4)), rng.dirichlet(np.ones(6), (6, 4))
    forbidden = rng.random(R.shape) < 0.5
    forbidden[np.arange(6), rng.integers(4, size=6)] = False
    R[forbidden], Q[forbidden] = -np.inf, 0
    if form == "product":
        return DiscreteDP(R, Q, 0.9)
    x, a = rng.permutation(np.argwhere(~forbidden | (form == "listed -inf"))).T
    return DiscreteDP(
        R[x, a], sparse.csr_matrix(Q[x, a]) if form == "sparse" else Q[x, a], 0.9, x, a
    )


@pytest.mark.parametrize("form", ["product", "pairs", "sparse", "listed -inf"])
def test_quantecon_agrees(form):
    ddp = discrete_dp(form)
    model, theirs = from_quantecon(ddp, start=2), ddp.solve("policy_iteration")
    ours = model.solve()
    assert not model.feasible.all()
    assert ours.v == pytest.approx(theirs.v)
    assert ours.value == pytest.approx(theirs.v[2])
    assert ours.policy == pytest.approx(np.eye(4)[theirs.sigma])
    unit = model.mdp.solve(model.unit_rewards, discount=0.9)
    assert model.scale.to_source(unit.v, 1 / (1 - 0.9)) == pytest.approx(theirs.v)

    values, actions = backward_induction(ddp, 5)
    assert model.solve(horizon=5).v == pytest.approx(values)
    assert model.solve(horizon=5).policy == pytest.approx(np.eye(4)[actions])


@pytest.mark.parametrize(
    ("R", "Q", "message"),
    [
        ([[0, np.nan]], [[[1], [1]]], r"ddp.R\[0, 1\] is nan"),
        ([[-np.inf, 0]], [[[0], [0.5]]], r"ddp.Q\[0, 1\].* sums to 0.5"),
    ],
)
def test_a_bad_discrete_dp_is_refused(R, Q, message):
    ddp = DiscreteDP([[0.0, 0.0]], [[[1], [1]]], 0.5)
    ddp.R, ddp.Q = np.array(R), np.array(Q)
    with pytest.raises(ValueError, match=message):
        from_quantecon(ddp)


def test_a_tie_with_an_infeasible_action_goes_to_its_original():
    model = from_quantecon(DiscreteDP([[-np.inf, 1, 0, -np.inf]], np.ones((1, 4, 1)), 0.5))
    assert model.feasible_policy([[0.1, 0.2, 0.3, 0.4]])[0] == pytest.approx([0, 0.7, 0.3, 0])
    assert model.solve().q[0] == pytest.approx([-np.inf, 2, 1, -np.inf])


def toolbox_values(P, R):
    solver = mdptoolbox.mdp.PolicyIteration(P, R, 0.9)
    solver.run()
    return solver.V


@pytest.mark.parametrize(("X", "A"), [(5, 3), (3, 3), (2, 4)])
@pytest.mark.parametrize("axes", ["x", "xa", "axx"])
def test_the_toolbox_agrees(X, A, axes):
    rng = np.random.default_rng(1)
    P, R = rng.dirichlet(np.ones(X), (A, X)), rng.normal(size=[{"x": X, "a": A}[k] for k in axes])
    # The toolbox cannot read R[x] with as many states as actions.
    theirs = toolbox_values(P, np.tile(R, (A, 1)).T if axes == "x" and X == A else R)

    def forms(matrices):
        boxed = np.empty(A, object)
        boxed[:] = [sparse.csr_matrix(m) for m in matrices]
        return [matrices, matrices.tolist(), tuple(map(sparse.coo_array, matrices)), boxed]

    for given in forms(P):
        for rewards in forms(R) if axes == "axx" else [R]:
            assert from_mdptoolbox(given, rewards, 0.9).solve().v == pytest.approx(theirs)


def test_the_forest_under_every_criterion():
    P, R = mdptoolbox.example.forest(S=5)
    model = from_mdptoolbox(P, R)
    finite = mdptoolbox.mdp.FiniteHorizon(P, R, 1, 7)
    average = mdptoolbox.mdp.RelativeValueIteration(P, R, epsilon=1e-10)
    finite.run()
    average.run()
    assert model.solve().gain == pytest.approx(average.average_reward)
    assert model.solve(horizon=7).v == pytest.approx(finite.V.T)
    result = om.run(om.Uniform(), model.episodic(1, 7))
    best = result.reward[-1, 0] + result.final_regret[0]
    assert model.scale.to_source(best, 7) == pytest.approx(finite.V[0, 0])


def test_a_large_sparse_model_stays_sparse():
    model = from_mdptoolbox(*mdptoolbox.example.forest(S=600, is_sparse=True), discount=0.9)
    assert sparse.issparse(model.mdp.P)
    assert model.solve().v == pytest.approx(toolbox_values(*mdptoolbox.example.forest(S=600)))


@pytest.mark.parametrize(
    ("P", "R", "message"),
    [
        ([np.eye(2)] * 2, [[0, 1], [2, 3]], r"could be R\[x\]\[a\] or R\[a\]\[x\]"),
        ([np.eye(3)] * 2, np.ones((2, 3)), r"R has shape \(2, 3\)"),
        ([np.eye(3)] * 2, np.ones((3, 3, 3)), "R has 3 matrices"),
        (np.ones((3, 2, 3)) / 3, np.ones(3), r"P\[0\] has shape \(2, 3\)"),
        ([np.eye(2), [[1, 0], [2, -1]]], [0, 1], r"P\[1\]\[1\]\[1\] is -1"),
        ([[[1, 0], [np.nan, 1]]], [0, 1], r"P\[0\]\[1\]\[0\] is nan"),
        ([np.eye(2)], [[[0, np.inf], [0, 0]]], r"R\[0\]\[0, 1\] is inf"),
        (np.eye(2), [0, 1], "one matrix"),
    ],
)
def test_bad_arrays_are_refused(P, R, message):
    with pytest.raises(ValueError, match=message):
        from_mdptoolbox(P, R)


@pytest.mark.parametrize("reward", [0, -7, 1e20])
def test_equal_rewards_have_an_invertible_scale(reward):
    model = from_mdptoolbox([np.eye(2)], [reward] * 2)
    assert (model.scale.to_source(model.unit_rewards) == reward).all()


def test_the_scale_never_clips():
    with pytest.raises(ValueError, match=r"rewards\[1\] is 3.0"):
        RewardScale(-1, 2).to_unit([0, 3])


def test_a_policy_that_wins_in_the_short_run_stays_inside_the_bracket():
    """Action 0 pays 0.5 and stays. Action 1 pays nothing on the long way to a reward of 1."""
    X = 20
    P, R = [np.eye(X), np.eye(X)[np.minimum(np.arange(X) + 1, X - 1)]], np.zeros((X, 2))
    R[:, 0], R[-1] = 0.5, 1
    result = om.run(om.Fixed([[1, 0]] * X), from_mdptoolbox(P, R).continuing(60))
    low, high = (end[:, 0] for end in result.bracket)
    walking, staying = np.maximum(result.t - (X - 1), 0), result.t / 2
    np.testing.assert_allclose(low, walking - staying)
    np.testing.assert_allclose(high, np.maximum(walking - staying, 0), atol=1e-12)
    assert result.regret.min() >= 0


def test_a_models_problems_declare_that_their_rewards_are_fixed():
    model = om.interop.from_mdptoolbox([np.eye(2), np.eye(2)[::-1]], [-3, 5])
    for problem in model.episodic(20, horizon=3), model.continuing(20):
        result = om.run(om.Uniform(), problem, runs=3)
        assert problem.adversary.shared and result.final_regret.min() > 0
        np.testing.assert_allclose(result.pseudo_regret, result.regret)
