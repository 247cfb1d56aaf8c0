"""The steps of the proofs for unknown transitions and changing rewards."""

from math import log, sqrt

import numpy as np
import pytest
from scipy.stats import binom

import omdp_lib as om
from omdp_lib.learners.confidence.boxes import bernstein_boxes, best_means

SIZES = np.array([1, 3, 2, 4])
AFTER = np.repeat([3, 2, 1, 0], SIZES)[:, None]


def spreads(iota):
    n = SIZES[1:]
    return 4 / 3 * np.sqrt(2 * n * iota), np.sqrt(2 * (n * log(2) + iota))


@pytest.mark.parametrize("seed", range(20))
def test_the_occupancy_error(seed):
    rng = np.random.default_rng(seed)
    true, wrong = (om.instances.random_layered(SIZES, 2, 2 * seed + k, 0.3) for k in (0, 1))
    policy, r = rng.dirichlet([0.3, 0.3], 10), rng.random((10, 2))
    omega, other, v = true.occupancy(policy), wrong.occupancy(policy), wrong.evaluate(policy, r).v
    errors = [Q - P for P, Q in zip(true.P, wrong.P, strict=True)]
    terms = [(omega[true.layers[k]] * (errors[k] @ v[true.layers[k + 1]])).sum() for k in range(3)]
    assert ((other - omega) * r).sum() == pytest.approx(sum(terms), abs=1e-12)
    distances = np.concatenate([np.abs(error).sum(2) for error in errors])
    assert np.abs(other - omega).sum() <= (AFTER * omega * distances).sum()


@pytest.mark.parametrize("N", [1, 5, 40, 1000])
@pytest.mark.parametrize("iota", [1.0, 4.0])
def test_a_box_covers_at_its_stated_rate(N, iota):
    hits = np.arange(N + 1)
    box = bernstein_boxes((hits / N)[None, None, :, None], np.full((1, 1, 1), N), iota)
    for p in (0.001, 0.03, 0.5, 0.9):
        assert binom.pmf(hits, N, p) @ (p > box.high.ravel()) <= np.exp(-iota)
        assert binom.pmf(hits, N, p) @ (p < box.low.ravel()) <= np.exp(-iota)


@pytest.mark.parametrize("n", [2, 6])
def test_a_box_lies_within_a_ball(n):
    rng = np.random.default_rng(n)
    P_hat, N = (
        rng.dirichlet(np.full(n, 0.5), (200, 1))[..., None],
        rng.integers(1, 500, (200, 1, 1)),
    )
    box = bernstein_boxes(P_hat, N, 2.0)
    for signs in 2.0 * np.array(list(np.ndindex((2,) * n)))[..., None] - 1:
        distance = best_means(box, signs) - (P_hat * signs).sum(2)
        assert (distance <= 4 / 3 * np.sqrt(2 * n * 2.0 / N)).all()


@pytest.mark.parametrize("eta", [0.05, 0.5])
def test_the_slack_of_the_perturbed_leader(eta):
    rng = np.random.default_rng(0)
    mdp = om.instances.fork(L=2)
    points = np.array([mdp.occupancy(list(actions)).ravel() for actions in np.ndindex(2, 2, 2)])
    Z, r = rng.exponential(1 / eta, (40_000, 6)), np.array([1.0, 0, 0, 1, 1, 0])
    before, after = Z @ points.T, (Z + r) @ points.T
    slack = after.max(1) - before.max(1) - (points @ r)[before.argmax(1)]
    assert slack.min() >= -1e-9
    assert 0 < slack.mean() <= 2 * (1 - np.exp(-eta * r.sum()))
    assert before.max(1).mean() <= (2 + log(2) + log(4)) / eta


def test_ucoreps_has_little_regret_on_the_measures_that_it_imagines():
    T, mdp = 150, om.instances.random_layered(SIZES)
    rewards = np.random.default_rng(0).random((T, 10, 2)) ** np.array([1, 3])
    result = om.run(om.UCOREPS(), om.Episodic(mdp, rewards), record=["snapshot"])
    first = np.repeat(1 / (2 * SIZES), SIZES)[None, :, None].repeat(2, 2)
    imagined = np.concatenate([first, result.history["snapshot"]["omega"][:-1, ..., 0]])
    C = np.log(SIZES * 2 * np.r_[SIZES[1:], 1]).sum()
    assert mdp.solve(rewards.sum(0)).value - (imagined * rewards).sum() <= sqrt(4 * T * C / 2)


def test_the_constants_are_the_librarys():
    T, X, A, L = 30, 10, 2, 4
    problem = om.Episodic(om.instances.random_layered(SIZES), np.zeros((T, X, A)))

    def price(c):
        return (1 + sqrt(2)) * np.sum([3, 2, 1] * c * np.sqrt(SIZES[:-1] * A * T)) + L

    boxes, balls = spreads(log(2 * X**2 * A * T**2))[0], spreads(log(X * A * T**2))[1]
    noise = 2 * sqrt(X * A * L * T * np.sum(1 + np.log(SIZES * A)))
    epochs = 1 + X * A * np.log2(1 + 2 * L * T / (X * A))
    descent = sqrt(L * T * np.log(SIZES * A * np.r_[SIZES[1:], 1]).sum() / 2)
    assert om.run(om.FPOP(), problem).bound == pytest.approx(noise + price(boxes))
    assert om.run(om.FPOP(variant="lazy"), problem).bound == pytest.approx(
        epochs * noise + price(boxes)
    )
    assert om.run(om.UCOREPS(), problem).bound == pytest.approx(descent + price(balls))


def test_wishful_thinking_is_below_u_and_the_walks_sum_to_the_price():
    T, mdp, delta = 200, om.instances.random_layered(SIZES), 0.5
    rewards = np.random.default_rng(0).random((T, 10, 2))
    record = ["snapshot", "policy", "state", "action"]
    history = om.run(om.UCOREPS(delta=delta), om.Episodic(mdp, rewards), record=record).history
    epsilon = np.r_[spreads(log(20 * T / delta))[1], 0]
    N = np.concatenate([np.zeros((1, 10, 2)), history["snapshot"]["N"][:-1, ..., 0]])
    weights = AFTER * np.repeat(epsilon, SIZES)[:, None] / np.sqrt(np.maximum(N, 1))
    for t in range(1, T, 7):
        omega, hoped = mdp.occupancy(history["policy"][t, ..., 0]), history["snapshot"]["omega"]
        assert np.abs(hoped[t - 1, ..., 0] - omega).sum() / 2 <= (omega * weights[t]).sum()
    walked = weights[np.arange(T)[:, None], history["state"][..., 0], history["action"][..., 0]]
    price = (1 + sqrt(2)) * np.sum([3, 2, 1, 0] * epsilon * np.sqrt(SIZES * 2 * T))
    assert price / 2 < walked.sum() <= price


@pytest.mark.parametrize("seed", range(10))
def test_the_leaders_account_over_nested_sets_with_one_draw_an_epoch(seed):
    rng, mdp = np.random.default_rng(seed), om.instances.fork(L=2)
    points = np.array([mdp.occupancy(rng.integers(2, size=3)).ravel() for _ in range(6)])
    G, earned, owed = np.zeros(6), 0.0, 0.0
    for size in (6, 4, 4, 2):
        options, Z = points[:size], rng.exponential(0.3, 6)
        assert 0 <= (options @ (G + Z)).max() - (options @ G).max() <= Z[:2].max() + Z[2:].max()
        owed += Z[:2].max() + Z[2:].max()
        for r in rng.integers(2, size=(10, 6)):
            leader, next_leader = (options[(options @ (H + Z)).argmax()] for H in (G, G + r))
            slack = next_leader @ (G + r + Z) - leader @ (G + Z) - leader @ r
            assert -1e-12 <= slack <= (next_leader - leader) @ r + 1e-12
            G, earned, owed = G + r, earned + leader @ r, owed + slack
    assert (options @ G).max() - earned <= owed
