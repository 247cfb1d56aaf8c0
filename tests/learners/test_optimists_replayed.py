"""The optimistic learners, replayed from their recorded walks by the formulas of the chapters."""

from math import e, log, log2, sqrt

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import kstest

import omdp_lib as om

SIZES, X, A, L = [1, 3, 2], 6, 2, 3
MDP = om.instances.random_layered(SIZES, concentration=0.5)


def counts_in_force(x, a, y, n_states):
    """Yield the counts ``[x, a, y]`` behind the sets of rounds 1 to T + 1, and if they are new."""
    live = np.zeros((n_states, A, n_states + 1))
    frozen = live.copy()
    yield frozen, True
    for move in zip(x, a, y, strict=True):
        live[move] += 1
        if ended := (live.sum(2) >= np.maximum(1, 2 * frozen.sum(2))).any():
            frozen = live.copy()
        yield frozen, ended


def episodes(learner, T, feedback="full"):
    """Return the result, the rewards, the records of one run, and the counts in force."""
    rewards = np.random.default_rng(0).random((T, X, A))
    problem = om.Episodic(MDP, rewards, feedback, "unknown")
    result = om.run(learner, problem, 2, record=["state", "action", "policy", "snapshot"])
    kept = result.history | result.history["snapshot"]
    kept = {name: value[..., 1] for name, value in kept.items() if name != "snapshot"}
    x = kept["state"]
    counts = counts_in_force(x, kept["action"], np.c_[x[:, 1:], np.full(T, X)], X)
    return result, rewards, kept, list(counts)


def blocks(counts):
    ends = [*MDP.layers[1:], slice(X, X + 1)]
    return [counts[here, :, there] for here, there in zip(MDP.layers, ends, strict=True)]


def boxes(counts, iota):
    """Return the lower and the upper limits of each layer, found as roots of the inequality."""

    def limit(hits, N, end):
        def excess(p):
            return abs(p - hits / N) - sqrt(2 * p * iota / N) - iota / (3 * N)

        return end if N == 0 or excess(end) <= 0 else brentq(excess, hits / N, end, xtol=1e-14)

    solve = np.vectorize(limit, otypes=[float])
    return [[solve(n, n.sum(2, keepdims=True), end) for n in blocks(counts)] for end in (0, 1)]


@pytest.mark.parametrize("width", [0.3, 2])
def test_the_width_of_ucb_multiplies_its_bonus(width):
    T = 50
    result = om.run(om.UCB(width=width), om.Experts(om.instances.constant(T, [0.2, 0.6]), "bandit"))
    seen = result.learner.snapshot()
    assert seen["index"] == pytest.approx(
        seen["mean"] + width * (2 * log(T + 1) / seen["N"]) ** 0.5
    )
    if width > 1:
        assert result.bound == pytest.approx(sqrt(2 * T * (32 * log(T) + 2)) + sqrt(T / 2 * log(2)))


@pytest.mark.parametrize(("radii", "width"), [("book", 1), ("book", 0.3), ("paper", 0.1)])
def test_every_plan_of_ucrl2_solves_the_optimistic_equation(radii, width):
    T, n, means = 400, 3, np.array([[0.1, 0], [0, 0.2], [0, 0.7]])
    problem = om.Continuing(om.instances.river_swim(n), om.instances.constant(T, means), "bandit")
    learner = om.UCRL2(delta=0.1, width=width, radii=radii)
    history = om.run(learner, problem, record=["state", "action", "policy", "snapshot"]).history
    x, a, inside = history["state"][:, 0], history["action"][:, 0], history["snapshot"]
    plans = [(t, c) for t, (c, new) in enumerate(counts_in_force(x[:-1], a[:-1], x[1:], n)) if new]
    assert len(plans) > 15
    for t, counts in plans[1:]:
        N, u, gain = counts.sum(2), inside["u"][t - 1, :, 0], inside["gain"][t - 1, 0]
        iota = log(5 * n * A * T / 0.1)
        b, radius = iota / 2, 2 * (n * log(2) + iota)
        if radii == "paper":
            b, radius = 3.5 * log(2 * n * A * (t + 1) / 0.1), 14 * n * log(2 * A * (t + 1) / 0.1)
        q = np.full((n, A), 1 + u.max())
        for pair in zip(*N.nonzero(), strict=True):
            p = om.optimistic_step(counts[pair][:n] / N[pair], width * sqrt(radius / N[pair]), u)
            q[pair] = min(1, means[pair] + width * sqrt(b / N[pair])) + p @ u
        assert (q.max(1) - u).max() == pytest.approx(gain, abs=1e-9)
        assert np.ptp(q.max(1) - u) <= 1 / sqrt(T) + 1e-9
        assert (history["policy"][t, ..., 0] * q).sum(1) == pytest.approx(q.max(1))


def test_wider_sets_raise_the_first_line_of_the_bound_of_ucrl2():
    T, problem = 9, om.Continuing(om.MDP(np.ones((1, A, 1))), om.instances.constant(9, [[0, 1]]))
    narrow, wide = (
        om.run(om.UCRL2(delta=0.1, width=width), problem).learner.guarantee(3) for width in (1, 2)
    )
    iota = log(5 * A * T / 0.1)
    first = (1 + sqrt(2)) * (sqrt(2 * iota) + 4 * sqrt(2 * (log(2) + iota))) * sqrt(A * T)
    assert wide - narrow == pytest.approx(first)


def test_the_noise_of_fpop_is_exponential_and_independent():
    Z = episodes(om.FPOP(eta=0.2), 300)[2]["Z"].reshape(300, -1)
    assert kstest(0.2 * Z.ravel(), "expon").pvalue > 1e-3
    assert np.abs(np.corrcoef(Z.T) - np.eye(X * A)).max() < 0.3


@pytest.mark.parametrize("variant", ["book", "paper"])
def test_fpop_follows_the_leader_in_the_sets_of_the_chapter(variant):
    T, delta, width = 120, 0.1, 0.4
    learner = om.FPOP(eta=1, delta=delta, width=width, variant=variant)
    result, rewards, kept, counts = episodes(learner, T)
    if variant == "book":
        every = [boxes(c, width**2 * log(2 * X * X * A * T / delta)) for c, new in counts if new]
        low = [np.max([box[0][k] for box in every], 0) for k in range(L)]
        high = [np.min([box[1][k] for box in every], 0) for k in range(L)]
        pairs = zip(low, high, strict=True)
        first = [np.minimum(hi[..., 0], 1 - lo[..., 1:].sum(2)) for lo, hi in pairs]
    else:
        iota, first = log((X + 1) * A * T / delta), []
        for n in blocks(counts[-1][0]):
            N = np.maximum(n.sum(2), 1e-9)
            first.append(
                np.minimum(n[..., 0] / N + width * (2 * n.shape[2] * iota / N) ** 0.5 / 2, 1)
            )
    assert kept["high"][-1] == pytest.approx(np.concatenate(first))
    totals, last = rewards.cumsum(0) + kept["Z"], MDP.layers[-1]
    assert (kept["policy"][1:, last].argmax(2) == totals[:-1, last].argmax(2)).all()
    assert result.learner.G[..., 1] == pytest.approx(rewards.sum(0))


def test_every_belief_of_ucoreps_lies_in_the_latest_balls_and_keeps_its_account():
    T, eta, width = 60, 0.5, 0.3
    _, rewards, kept, counts = episodes(om.UCOREPS(eta=eta, delta=0.1, width=width), T)
    iota, touched = log(X * A * T / 0.1), 0
    for t in range(T):
        for layer, n in zip(MDP.layers, blocks(counts[t + 1][0]), strict=True):
            N = n.sum(2)
            radius = width * np.sqrt(2 * (n.shape[2] * log(2) + iota) / N[N > 0])
            rows = kept["P"][t, layer, :, : n.shape[2]][N > 0]
            distance = np.abs(rows - n[N > 0] / N[N > 0, None]).sum(1)
            assert (distance <= radius + 1e-9).all()
            touched += np.isclose(distance, radius).sum()
    assert touched > T

    # The step of the proof, for a comparator that is sure to be in the set: the belief to come.
    moves = kept["omega"][..., None] * kept["P"]
    real = moves[0] > 0
    for t in range(1, T):
        ends = [s for s in range(t, T) if counts[s + 1][0] is counts[t + 1][0]]
        other = moves[ends[-1]]
        progress = other[real] @ np.log(moves[t][real] / moves[t - 1][real])
        regret = ((other.sum(2) - kept["omega"][t - 1]) * rewards[t]).sum()
        assert progress >= eta * regret - eta**2 * L / 8 - 1e-7


def occupancy_bounds(kept, counts, iota):
    for policy, (frozen, new) in zip(kept["policy"], counts, strict=False):
        if new:
            low, high = boxes(frozen, iota)
        yield (mu[:, None] * policy for mu in om.visit_bounds(policy, low, high)), (low, high)


def test_uobreps_divides_by_the_bound_of_the_boxes_that_it_played_with():
    T, gamma = 50, 0.03
    learner = om.UOBREPS(eta=0.1, gamma=gamma / 2, scale=2, width=0.3, delta=0.1)
    _, rewards, kept, counts = episodes(learner, T, "bandit")
    bounds = occupancy_bounds(kept, counts, 0.3**2 * log(10 * X * X * A * T / 0.1))
    for t, ((lower, upper), _) in enumerate(bounds):
        walk, wanted = (kept["state"][t], kept["action"][t]), np.zeros((X, A))
        wanted[walk] = (1 - rewards[t][walk]) / (upper[walk] + gamma)
        assert kept["loss_hat"][t] == pytest.approx(wanted)
        assert ((lower - 1e-8 <= kept["belief"][t]) & (kept["belief"][t] <= upper + 1e-8)).all()


def test_dilated_po_plays_exponential_weights_on_bonuses_less_losses_to_go():
    T, eta, gamma = 50, 0.02, 0.05
    learner = om.DilatedPO(eta=eta, gamma=gamma, width=0.3, delta=0.1)
    _, rewards, kept, counts = episodes(learner, T, "bandit")
    bounds, totals = occupancy_bounds(kept, counts, 0.3**2 * log(10 * X * X * A * T / 0.1)), 0
    for t, ((lower, upper), (low, high)) in enumerate(bounds):
        policy, walk = kept["policy"][t], (kept["state"][t], kept["action"][t])
        weights = np.exp(eta * totals) * np.ones((X, A))
        assert policy == pytest.approx(weights / weights.sum(1, keepdims=True))
        b = L * (policy * (3 * gamma + upper - lower) / (upper + gamma)).sum(1)
        B = np.repeat(b[:, None], A, 1)
        for k in (1, 0):
            ahead, p = (policy * B).sum(1)[MDP.layers[k + 1]], low[k].copy()
            for y in np.argsort(-ahead):
                p[..., y] += np.minimum(high[k][..., y] - p[..., y], 1 - p.sum(2))
            B[MDP.layers[k]] += (1 + 1 / L) * p @ ahead
        B[walk] -= np.triu(np.ones((L, L))) @ (1 - rewards[t][walk]) / (upper[walk] + gamma)
        totals = totals + B


@pytest.mark.parametrize("T", [40, 10_000])
def test_the_default_tunings(T):
    def started(learner):
        learner.start(om.Episodic(MDP, np.zeros((T, X, A))).task(1, np.random.default_rng(0)))
        return learner

    uob, local = started(om.UOBREPS()), started(om.DilatedPO())
    rate = sqrt(L * log(10 * X * X * A * T / 0.05) / (X * A * T))
    assert (uob.eta, uob.gamma) == pytest.approx((rate, rate))
    rate = {40: 1 / 108, 10_000: 1 / 600}[T]
    assert (local.eta, local.gamma) == pytest.approx((rate, 2 * L * rate))
    pairs = (X + 1) * A
    published = sqrt(log2(8 * T / pairs) * (log(pairs / L) + 1) / ((e - 1) * T))
    assert started(om.FPOP(variant="paper")).eta == pytest.approx(published)
