"""Layers that share one kernel, against the planner of that MDP and against dense copies."""

import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import omdp_lib as om
from omdp_lib.core import memory

X, A, H = 6, 2, 4
STARTS = [None, [0, 0.25, 0, 0.75, 0, 0]]


def thin(stored=np.asarray):
    """Two successors a pair, so that early layers lack some states."""
    rng = np.random.default_rng(0)
    P = rng.permuted(np.tile([0.3, 0.7, 0, 0, 0, 0], (X * A, 1)), axis=1)
    return om.MDP(P.reshape(X, A, X) if stored is np.asarray else stored(P), start=2)


@pytest.mark.parametrize("initial", STARTS)
@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_the_best_value_is_that_of_the_original_mdp(stored, initial):
    mdp, r = thin(stored), np.random.default_rng(1).random((X, A))
    layers = om.UnrolledMDP(mdp, H, initial)
    first = np.eye(X)[2] if initial is None else np.array(initial)
    best = layers.solve(layers.spread(r))
    assert best.value == pytest.approx(first @ mdp.solve(r, horizon=H).v[0])
    carried = mdp.evaluate(layers.by_step(best.policy), r, horizon=H)
    assert best.value == pytest.approx(first @ carried.v[0])
    assert layers.n_states < X * H and "P" not in vars(layers)


@pytest.mark.parametrize("initial", STARTS)
@pytest.mark.parametrize("runs", [1, 300])
@pytest.mark.parametrize("learner", [om.PerState(om.AdaHedge()), om.OREPS()], ids=["local", "reps"])
def test_a_game_is_that_on_dense_copies_of_the_kernel(learner, runs, initial):
    rewards = np.random.default_rng(2).random((12, X, A))
    shared = om.FiniteHorizon(thin(), H, rewards, initial=initial)
    copied = om.Episodic(om.LayeredMDP(shared.mdp.P), shared.mdp.spread(rewards))
    one, other = (om.run(learner, p, runs, record=["state", "policy"]) for p in (shared, copied))
    assert np.array_equal(one.history["state"], other.history["state"])
    assert np.allclose(one.regret, other.regret) and one.bound == pytest.approx(other.bound)
    assert np.allclose(one.realised_regret, other.realised_regret)


def test_an_adversary_pays_all_steps_of_an_episode_alike_and_keeps_its_means():
    means = np.random.default_rng(3).random((X, A))
    coins = om.instances.iid(30, means)
    problem = om.FiniteHorizon(thin(), H, coins, "bandit", initial=STARTS[1])
    result = om.run(om.Uniform(), pickle.loads(pickle.dumps(problem)), record=["rewards"])
    layers = problem.mdp
    assert np.array_equal(result.history["rewards"][..., 0], layers.spread(coins.sample()))
    r, uniform = layers.spread(means), np.full(problem.shape, 1 / A)
    gap = layers.solve(r).value - layers.evaluate(uniform, r).value
    assert result.pseudo_regret[-1, 0] == pytest.approx(30 * gap)


@pytest.mark.parametrize("initial", STARTS)
@pytest.mark.parametrize("batched", [False, True])
def test_an_adaptive_adversary_sees_its_own_states(batched, initial):
    def least_used(past):
        pairs = np.arange(X * A).reshape(X * A, 1, 1, *(1,) * batched)
        used = (past.states * A + past.actions == pairs).sum((1, 2))
        return 1 / (1 + used.reshape(X, A, *used.shape[1:]))

    rival = om.Adaptive(least_used, 20, (X, A), batched)
    problem = om.FiniteHorizon(thin(), H, rival, initial=initial)
    history = om.run(om.Uniform(), problem, 3, record=["state", "action", "rewards"]).history
    x, a = problem.mdp.states[history["state"][:, -H:, 2]], history["action"][:, -H:, 2]
    for t in range(20):
        used = np.bincount((x[:t] * A + a[:t]).ravel(), minlength=X * A).reshape(X, A)
        assert np.allclose(history["rewards"][t, ..., 2], problem.mdp.spread(1 / (1 + used)))


def test_memory_grows_with_neither_the_episodes_nor_the_square_of_the_states():
    n, rng = 2000, np.random.default_rng(0)
    moves = (np.ones(n * A), (np.arange(n * A), rng.integers(n, size=n * A)))
    mdp, rewards = om.MDP(sparse.csr_array(moves, (n * A, n))), om.instances.drifting(10**9, (n, A))
    tracemalloc.start()
    start = np.full(n, 1 / n)
    assert om.FiniteHorizon(mdp, 10, rewards, initial=start).T == 10**9
    short = om.FiniteHorizon(mdp, 10, om.instances.drifting(3, (n, A)), "bandit", "unknown", start)
    om.run(om.recommend(short), short)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * n * A * n / 4


@pytest.mark.parametrize(
    "kind", [om.OREPS, om.BanditOSSP, om.PathExp3, om.FPOP, om.UCOREPS, om.UOBREPS, om.DilatedPO]
)
def test_a_dense_learner_is_refused_before_it_takes_the_memory(kind, monkeypatch):
    n = 700
    monkeypatch.setattr(memory, "capacity", lambda: (n * n * 600, "the test allows"))
    ring = (np.ones(n * A), (np.arange(n * A), np.arange(n * A) % n))
    mdp, rewards = om.MDP(sparse.csr_array(ring)), om.instances.drifting(1, (n, A))
    problem = om.FiniteHorizon(mdp, 25, rewards, initial=np.full(n, 1 / n))
    tracemalloc.start()
    with pytest.raises(ValueError, match="the test allows"):
        om.run(kind(), problem)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * n * A * n


def test_the_projection_is_refused_before_the_counts_are_made():
    layers = om.UnrolledMDP(om.MDP(np.full((400, A, 400), 1 / 400)), 10)
    problem = om.Episodic(layers, np.zeros((1, layers.n_states, A)))
    tracemalloc.start()
    with pytest.raises(ValueError, match="the projection needs"):
        om.run(om.UCOREPS(), problem, runs=10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * layers.n_states * A * 400


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"mdp": om.instances.fork()}, "mdp has type LayeredMDP"),
        ({"horizon": 0}, "horizon"),
        ({"horizon": 10**9}, "horizon"),
        ({"rewards": np.zeros((3, X + 1, A))}, "rewards"),
        ({"initial": [0.5, 0.5]}, "initial"),
        ({"initial": np.ones(X)}, "initial"),
        ({"rewards": om.Adaptive(lambda past: np.zeros(A), 3, (X, A))}, r"must have \(6, 2\)"),
        ({"rewards": om.Adaptive(lambda past: np.full((X, A), 2), 3, (X, A))}, "round 1"),
    ],
)
def test_bad_input_is_named(changes, cause):
    arguments = {"mdp": thin(), "horizon": H, "rewards": np.zeros((3, X, A))} | changes
    with pytest.raises(ValueError, match=cause):
        om.run(om.Uniform(), om.FiniteHorizon(**arguments))
