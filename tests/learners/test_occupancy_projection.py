"""The projection of O-REPS, against a generic solver and against its optimality conditions."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import minimize

import omdp_lib as om
from omdp_lib.learners.projection.flows import flows_of
from omdp_lib.learners.projection.known_transitions import project
from omdp_lib.learners.projection.warm_start import warm_start

KINDS = ["dense", "deterministic", "sparse", "tiny"]


def awkward(rng, kind, L):
    """Layers of unequal size. The deterministic and sparse kinds leave states out of reach."""
    A, layers = rng.integers(2, 4), []
    for x, y in pairwise([1, *rng.integers(1, 6, L - 1), 1]):
        one, noise = np.eye(y)[rng.integers(y, size=(x, A))], rng.random((x, A, y))
        P = {
            "dense": noise,
            "deterministic": one,
            "sparse": one + noise * (noise < 0.3),
            "tiny": om.softmax(-noise * rng.choice([10, 50, 600]), axis=2),
        }[kind]
        layers.append(P / P.sum(2, keepdims=True))
    return om.LayeredMDP(layers)


def log_occupancy(mdp, log_policy):
    log_mu, logs = np.zeros(1), []
    for P, layer in zip(mdp.P, mdp.layers, strict=True):
        logs.append(log_mu[:, None] + log_policy[layer])
        with np.errstate(divide="ignore"):
            log_mu = np.logaddexp.reduce(logs[-1][..., None] + np.log(P), axis=(0, 1))
    return np.concatenate(logs)


def assert_is_projection(mdp, log_weights, log_omega):
    """It is its own policy's occupancy measure, and differs from the weights by some B v."""
    centred = log_omega - log_omega.max(1, keepdims=True)
    true = log_occupancy(mdp, centred - np.logaddexp.reduce(centred, axis=1, keepdims=True))
    live = np.isfinite(true)
    slack = 1e-7 + 1e-13 * np.abs(log_weights).max()
    np.testing.assert_allclose(log_omega[live], true[live], rtol=1e-7, atol=1e-7)
    assert (np.exp(log_omega[~live]) == 0).all()
    _, q = mdp.sweep(np.where(live, log_weights - log_omega, 0), lambda k, q: q.mean(1))
    assert np.ptp(q[live[:, 0]], axis=1).max() <= slack


@pytest.mark.parametrize("sizes", [[1], [1, 3], [1, 2, 5, 1, 3], [1, 6, 2, 6, 3, 2]])
def test_it_matches_a_generic_solver(sizes):
    mdp = om.instances.random_layered(sizes, 2)
    log_weights = np.random.default_rng(0).normal(size=(mdp.n_states, 2))
    B, w = mdp.flow_matrix, log_weights.ravel()
    start = np.eye(mdp.n_states)[0]
    solved = minimize(
        lambda omega: (omega @ (np.log(omega) - w - 1), np.log(omega) - w),
        mdp.occupancy(np.full(log_weights.shape, 0.5)).ravel(),
        jac=True,
        method="SLSQP",
        bounds=[(1e-9, 1)] * len(w),
        constraints={"type": "eq", "fun": lambda omega: omega @ B + start, "jac": lambda _: B.T},
        options={"ftol": 1e-14, "maxiter": 500},
    )
    assert np.exp(project(mdp, log_weights)).ravel() == pytest.approx(solved.x, abs=1e-6)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [0, 3, 300, 1e9])
def test_it_is_accurate_in_rare_states_too(kind, size):
    rng = np.random.default_rng(0)
    for L in (2, 3, 5, 8, 40):
        mdp = awkward(rng, kind, L)
        log_weights = size * rng.normal(size=(mdp.n_states, mdp.n_actions, 6))
        log_omega = project(mdp, log_weights)
        for k in range(6):
            assert_is_projection(mdp, log_weights[..., k], log_omega[..., k])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("eta", [0.05, 1, 100])
def test_oreps_stays_on_the_projection_of_its_totals(kind, eta):
    rng = np.random.default_rng(1)
    mdp = awkward(rng, kind, 6)
    rewards = rng.random((40, mdp.n_states, mdp.n_actions))
    full = om.run(om.OREPS(eta=eta), om.Episodic(mdp, rewards)).learner
    assert_is_projection(mdp, eta * rewards.sum(0), full.log_omega[..., 0])

    result = om.run(
        om.OREPS(eta=eta), om.Episodic(mdp, rewards, "bandit"), record=["policy", "state", "action"]
    )
    history, losses = {k: v[..., 0] for k, v in result.history.items()}, np.zeros(rewards.shape[1:])
    for r, policy, x, a in zip(
        rewards, history["policy"], history["state"], history["action"], strict=True
    ):
        losses[x, a] += (1 - r[x, a]) / mdp.occupancy(policy)[x, a]
    assert_is_projection(mdp, -eta * losses, result.learner.log_omega[..., 0])


@pytest.mark.parametrize("kind", KINDS)
def test_huge_losses_on_every_way_out_of_a_state(kind):
    rng = np.random.default_rng(2)
    mdp = awkward(rng, kind, 7)
    total = np.zeros((mdp.n_states, mdp.n_actions))
    log_omega = project(mdp, total)
    for x in rng.integers(mdp.n_states, size=25):
        loss = np.zeros(total.shape)
        loss[x] = 10 ** rng.uniform(0, 12, mdp.n_actions)
        total, log_omega = total - loss, project(mdp, log_omega - loss)
        assert_is_projection(mdp, total, log_omega)


@pytest.mark.parametrize("kind", KINDS)
def test_blocks_agree_with_single_episodes(kind):
    mdp = awkward(np.random.default_rng(3), kind, 7)
    problem = om.Episodic(mdp, om.instances.drifting(50, (mdp.n_states, mdp.n_actions)))
    single = om.OREPS(eta=0.4)
    single.act_block = None
    games = om.compare(
        {"blocks": om.OREPS(eta=0.4), "single": single}, problem, 3, record=["policy"]
    )
    np.testing.assert_allclose(*(game.history["policy"] for game in games.values()), atol=1e-7)


def test_a_warm_start_lands_on_the_projection():
    mdp = om.instances.random_layered([1, 4, 6, 3], 3)
    log_omega = project(mdp, np.zeros((14, 3)))
    changes = 0.2 * np.random.default_rng(0).normal(size=(14, 3, 5))
    guess = log_omega[..., None] + warm_start(flows_of(mdp), log_omega, changes)
    assert guess == pytest.approx(project(mdp, log_omega[..., None] + changes), abs=1e-8)


def test_failures_are_reported(monkeypatch):
    with pytest.raises(ValueError, match=r"log_weights\[0, 0\] is nan"):
        project(om.instances.fork(), np.full((5, 2), np.nan))
    monkeypatch.setattr("omdp_lib.learners.projection.newton.MAX_STEPS", 1)
    with pytest.raises(ValueError, match="has not converged"):
        project(om.instances.fork(), np.arange(10.0).reshape(5, 2))
