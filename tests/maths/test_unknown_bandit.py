"""The steps of the proofs in the chapter on unknown transitions and bandit feedback."""

from math import e, sqrt

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.learners.confidence.boxes import bernstein_boxes

SIZES, A = [1, 3, 2, 3], 2
X, L = sum(SIZES), len(SIZES)
MDP = om.instances.random_layered(SIZES, A, concentration=0.5)
SUCCESSORS = np.repeat([*SIZES[1:], 1], SIZES)[:, None]


def game(learner, T=200):
    rewards = np.random.default_rng(0).random((T, X, A))
    problem = om.Episodic(MDP, rewards, "bandit", "unknown")
    result = om.run(learner, problem, record=["policy", "snapshot"])
    kept = {"policy": result.history["policy"], **result.history["snapshot"]}
    best = MDP.solve(rewards.sum(0)).policy
    return result, 1 - rewards, best, {name: value[..., 0] for name, value in kept.items()}


def boxes_round_the_truth(rng, N, iota):
    low, high = [], []
    for layer, P in zip(MDP.layers, MDP.P, strict=True):
        P_hat = rng.multinomial(N[layer], P) / np.maximum(N[layer], 1)[..., None]
        box = bernstein_boxes(P_hat[..., None], N[layer, :, None], iota)
        low.append(box.low[..., 0])
        high.append(box.high[..., 0])
        assert ((low[-1] <= P + 1e-12) & (high[-1] + 1e-12 >= P)).all()
    return low, high


@pytest.mark.parametrize("N", [0, 1, 10, 1000, 10**6])
def test_a_box_is_accurate_relative_to_its_entries(N):
    P_hat = np.r_[0, np.geomspace(1e-7, 1, 200)].reshape(1, 1, -1, 1)
    box, s = bernstein_boxes(P_hat, np.full((1, 1, 1), N), 2.0), 2 / max(1, N)
    p = np.linspace(box.low, box.high, 20)
    error = np.maximum(box.high - p, p - box.low)
    assert (error <= 3 * np.sqrt(p * s) + 4 * s).all()
    for layers in (1, 3, 50):
        assert (3 * np.sqrt(p * s) + 4 * s <= p / layers + 7 * layers * s).all()
    assert box.high.ravel()[0] <= 2.63 * s


@pytest.mark.parametrize("most", [10, 10**4, 10**9])
def test_the_doubt_of_one_episode(most):
    rng = np.random.default_rng(most)
    for _ in range(10):
        N, policy = rng.integers(0, most, (X, A)), rng.dirichlet(np.ones(A), X)
        least, greatest = om.visit_bounds(policy, *boxes_round_the_truth(rng, N, 10.0))
        omega, ns = MDP.occupancy(policy), SUCCESSORS * 10 / np.maximum(N, 1)
        doubt = np.maximum(greatest - omega.sum(1), omega.sum(1) - least).sum()
        assert 0 < doubt <= e * (omega * (3 * L * np.sqrt(ns) + 11 * L * X * ns)).sum()


def test_the_sum_of_inverse_counts_under_the_doubling_rule():
    N, total = 0, 0.0
    for j in range(1, 5000):
        assert j <= 2 * max(1, N)
        total += 1 / max(1, N)
        assert total <= 2 * (1 + np.log(j))
        N = j if j >= max(1, 2 * N) else N


def test_the_constants():
    assert sqrt(2) * (sqrt(2) + sqrt(2 / 3)) + 2 / 3 <= 4
    assert e / (1 - 1 / e) * 3 * (1 + sqrt(2)) <= 32
    assert e / (1 - 1 / e) * (22 + 14) <= 155
    assert 3 + sqrt(2) + 2 * 32 <= 69
    for layers in range(1, 60):
        eta, B = 1 / (4 * layers**3), 3 * layers * ((1 + 1 / layers) ** np.arange(layers)).sum()
        assert eta * B <= 1 and (e - 2) * eta * B <= 1 / layers
    assert 3 / 2 + (e - 2) * 5 / 4 <= 5 / 2


def test_the_four_terms_add_up_and_each_obeys_its_bound():
    result, loss, best, kept = game(om.UOBREPS())
    eta, gamma, iota = result.learner.eta, result.learner.gamma, result.learner.boxes.iota
    omega = np.array([MDP.occupancy(policy) for policy in kept["policy"]])
    belief, upper, hat, star = kept["belief"], kept["upper"], kept["loss_hat"], MDP.occupancy(best)
    terms = [(omega - belief) * loss, belief * (loss - hat), (belief - star) * hat]
    assert np.sum([*terms, star * (hat - loss)]) == pytest.approx(result.final_regret[0], abs=1e-10)

    assert (np.maximum(omega, belief) <= upper + 1e-8).all()
    bias = (belief * loss * (1 - omega / (upper + gamma))).sum((1, 2))
    assert (bias <= (upper - omega).sum((1, 2)) + gamma * X * A).all()
    C = sum(np.log(P.size) for P in MDP.P)
    assert terms[2].sum() <= C / eta + eta / 2 * (belief * hat**2).sum()
    assert (belief * hat <= 1).all()
    assert (hat - loss).sum(0).max() <= iota / (2 * gamma)


def test_the_dilated_bonus_lemma_and_the_local_allowance():
    rng = np.random.default_rng(0)
    for most in (10, 10**4, 10**9):
        learner = game(om.DilatedPO(), T=1)[0].learner
        eta, gamma = learner.eta, learner.gamma
        low, high = boxes_round_the_truth(rng, rng.integers(0, most, (X, A)), 10.0)
        for box, lo, hi in zip(learner.boxes.layers, low, high, strict=True):
            box.low[..., 0], box.high[..., 0] = lo, hi
        pi, other, loss = *rng.dirichlet(np.ones(A), (2, X)), rng.random((X, A))
        lower, upper = (mu[:, None] * pi for mu in om.visit_bounds(pi, low, high))
        b = L * (pi * (3 * gamma + upper - lower) / (upper + gamma)).sum(1)
        learner.policy = pi[..., None]
        B, values = learner.dilated(b[:, None])[..., 0], MDP.evaluate(pi, loss)

        bracket = ((pi - other) * (values.q - B)).sum(1) - b - (pi * B).sum(1) / L
        regret = values.value - MDP.evaluate(other, loss).value
        remainder = regret - MDP.occupancy(other).sum(1) @ bracket
        assert remainder <= (1 + 1 / L) * pi[0] @ B[0] + 1e-9 <= e * upper.sum(1) @ b

        def moments(walk, loss=loss, upper=upper, gamma=gamma):
            pairs, Q_hat = (walk.state, walk.action), np.zeros((X, A))
            Q_hat[pairs] = loss[pairs][::-1].cumsum()[::-1] / (upper[pairs] + gamma)
            return np.array([Q_hat, Q_hat**2])

        mean, square = om.expectation(moments, MDP, pi)
        assert np.allclose(mean, values.q * MDP.occupancy(pi) / (upper + gamma))
        Z = ((pi - other) * (mean - B) - (e - 2) * eta * pi * (square + B**2)).sum(1)
        assert (bracket <= Z).all()


def test_each_local_learner_keeps_its_account():
    result, _, best, kept = game(om.DilatedPO())
    eta, pi, Q_hat, B = result.learner.eta, kept["policy"], kept["q_hat"], kept["B"]
    assert eta * B.max() <= 1 and eta * Q_hat.max() <= 1 / 2
    Z = (pi - best) * (Q_hat - B) - (e - 2) * eta * pi * (Q_hat**2 + B**2)
    assert Z.sum((0, 2)).max() <= np.log(A) / eta


@pytest.mark.parametrize("most", [10**3, 10**6])
def test_the_dilated_bellman_inequality_for_one_target(most):
    rng = np.random.default_rng(most)
    N, policy = rng.integers(0, most, (X, A)), rng.dirichlet(np.ones(A), X)
    s, (low, high) = 10 / np.maximum(N, 1), boxes_round_the_truth(rng, N, 10.0)
    for h in np.eye(SIZES[-1]):
        wrong = h
        for k in reversed(range(L - 1)):
            here, P, p = MDP.layers[k], MDP.P[k], low[k].copy()
            for y in np.argsort(-wrong):
                p[..., y] += np.minimum(high[k][..., y] - p[..., y], 1 - p.sum(2))
            step = 3 * np.sqrt(s[here]) * (np.sqrt(P) @ h) + 11 * L * len(h) * s[here]
            step += (1 + 1 / L) * P @ np.abs(wrong - h)
            h, wrong = (policy[here] * (P @ h)).sum(1), (policy[here] * (p @ wrong)).sum(1)
            assert (np.abs(wrong - h) <= (policy[here] * step).sum(1)).all()


def test_the_doubt_along_the_walks_and_its_concentration():
    T, rng = 400, np.random.default_rng(0)
    iota, sums = np.log(10 * X * X * A * T), np.zeros(2)
    live, N = np.zeros((X, A)), np.zeros((X, A))
    for _ in range(T):
        walk = (
            [rng.integers(layer.start, layer.stop) for layer in MDP.layers],
            rng.integers(A, size=L),
        )
        ns = (SUCCESSORS * iota / np.maximum(N, 1))[walk]
        assert (3 * L * np.sqrt(ns) + 11 * L * X * ns).sum() <= 14 * L * X**2 * iota
        sums += np.sqrt(ns).sum(), ns.sum()
        live[walk] += 1
        N = live.copy() if (live >= np.maximum(1, 2 * N)).any() else N
    assert (sums <= [(1 + sqrt(2)) * X * sqrt(A * T * iota), 2 * X**2 * A * iota**2]).all()
    z = np.linspace(0, 1, 101)
    assert (np.exp(-z) <= 1 - (1 - 1 / e) * z + 1e-15).all()


@pytest.mark.parametrize("most", [10, 10**5])
def test_the_bill_for_the_bonuses(most):
    rng, gamma = np.random.default_rng(most), 1e-3
    box = boxes_round_the_truth(rng, rng.integers(0, most, (X, A)), 10.0)
    pi = rng.dirichlet(np.ones(A), X)
    (least, greatest), mu = om.visit_bounds(pi, *box), MDP.occupancy(pi).sum(1)
    lower, upper = least[:, None] * pi, greatest[:, None] * pi
    b = L * (pi * (3 * gamma + upper - lower) / (upper + gamma)).sum(1)
    limit = 3 * gamma * L * X * A + 2 * L * np.maximum(greatest - mu, mu - least).sum()
    assert b.max() <= 3 * L and limit / 3 < greatest @ b <= limit
