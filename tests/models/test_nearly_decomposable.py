"""Rare moves and huge penalties: an answer is right in every state, or it is refused."""

from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from omdp_lib.models.chain import Chain
from omdp_lib.models.chains import state_reduction
from omdp_lib.models.mdp import MDP
from omdp_lib.models.solution import ConvergenceError
from tests.models import oracles
from tests.models.oracles import both, restricted


def two_wells(X, inward=0.4):
    up = np.where(np.arange(X) < X // 2, inward, 1 - inward)
    return oracles.corridor(X, [(1 - up, 0.0, up)])


@pytest.mark.parametrize("X", [130, 800, 2000])
def test_two_wells_have_half_the_mass_each(X):
    P, right = two_wells(X), np.arange(X) >= X // 2
    depth = np.minimum(np.arange(X), np.arange(X)[::-1])
    mu = (2 / 3) ** depth / ((2 / 3) ** depth).sum()
    # What the bias gains across an edge, times the flow over it, is the excess reward behind it.
    rises = np.cumsum(mu[: X // 2]) / 2 / (0.4 * mu[: X // 2])
    bias = np.cumsum([0, *rises, *rises[-2::-1]])
    for stored in [P, P.toarray()[:, None]][: 1 + (X <= 800)]:
        mdp = MDP(stored)
        assert_allclose(mdp.chain(np.zeros(X)).stationary(), mu, rtol=1e-11)
        best = mdp.solve(right[:, None])
        assert best.gain == pytest.approx(0.5, rel=1e-12)
        assert_allclose(best.v, bias - bias[-1] / 2, atol=1e-11 * bias[-1])


def test_a_bias_that_rounding_decides_is_refused_and_the_gain_is_not():
    r = np.minimum(np.arange(800), np.arange(800)[::-1])[:, None] / 7
    values = MDP(two_wells(800)).solve(r)
    assert values.gain == pytest.approx(2 / 7)
    for name in "v", "q", "value":
        with pytest.raises(ConvergenceError, match="bias is lost to rounding"):
            getattr(values, name)
    assert_array_equal(MDP(two_wells(800)).solve(np.full((800, 1), 0.3)).v, 0)


def links(kind, n, rng):
    x = np.arange(n)
    if kind == "random":
        return np.tile(x, 4), np.append(np.roll(x, 1), rng.integers(0, n, 3 * n))
    steps = {"path": [1], "band": [1, 2, 5], "grid": [1, round(n**0.5)]}[kind]
    return np.concatenate([x[:-s] for s in steps]), np.concatenate([x[s:] for s in steps])


def reversible(kind, n, seed):
    """A shuffled walk on three clusters with weak ties. mu is each state's share of the weight."""
    rng = np.random.default_rng(seed)
    x, y = (np.add.outer(n * np.arange(3), ends).ravel() for ends in links(kind, n, rng))
    weight = rng.uniform(0.1, 1, len(x)) * 10.0 ** -rng.integers(0, 20, 3)[x // n]
    weight = np.append(weight, 10.0 ** -rng.integers(22, 40, 2))
    order = rng.permutation(3 * n)
    where = order[np.append(x, [0, n + 1])], order[np.append(y, [n, 2 * n])]
    W = sparse.csr_array((weight, where), (3 * n, 3 * n))
    degree = (W + W.T).sum(1)
    return sparse.diags_array(1 / degree) @ (W + W.T), degree / degree.sum()


@pytest.mark.parametrize("kind", ["path", "band", "grid", "random"])
@pytest.mark.parametrize(("n", "seed"), [(20, 0), (100, 1), (200, 2), (200, 3), (700, 4)])
def test_weakly_joined_clusters_sparse_and_dense(kind, n, seed):
    P, mu = reversible(kind, n, seed)
    r = np.random.default_rng(seed).random((3 * n, 1))
    ours = MDP(P).evaluate(np.zeros(3 * n), r)
    assert_allclose(Chain(P).stationary(), mu, rtol=1e-10)
    assert ours.gain == pytest.approx(mu @ r[:, 0], rel=1e-10)
    if n <= 200:
        dense = MDP(P.toarray()[:, None])
        assert_allclose(Chain(P.toarray()).stationary(), mu, rtol=1e-10)
        assert_allclose(ours.v, dense.solve(r).v, atol=1e-9 * np.abs(ours.v).max())
        for b in 0.5, 1 - 1e-12:
            omega = MDP(P).occupancy(np.zeros(3 * n), b)
            assert_allclose(omega, dense.occupancy(np.zeros(3 * n), b), rtol=1e-10)


def test_clusters_that_are_too_large_to_eliminate_are_refused(monkeypatch):
    monkeypatch.setattr(state_reduction, "MOST_ENTRIES", 30_000)
    with pytest.raises(ConvergenceError, match="did not converge"):
        Chain(reversible("random", 700, 0)[0]).stationary()


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_wells_are_right_or_beyond_floating_point(seed):
    order = np.random.default_rng(seed).permutation(400)
    for inward in 0.1, 0.02:
        P = two_wells(400, inward).toarray()
        with suppress(*[ConvergenceError] * (inward < 0.1)):
            mu = Chain(P[np.ix_(order, order)]).stationary()
            assert mu[order < 200].sum() == pytest.approx(0.5, rel=1e-10)


@pytest.mark.parametrize("discount", [None, 0.9])
def test_every_state_has_its_own_digits(discount):
    """Against exact arithmetic, relative to the rewards that each state collects."""
    b, refused = oracles.ALMOST_ONE if discount is None else oracles.Fraction(discount), 0
    for seed in range(45):
        P, r = oracles.badly_scaled(seed)
        exact, mdp = oracles.exact_rows(P), both(P)[seed % 2]

        def mean(pi, r, exact=exact):
            return ((1 - b) * oracles.exact_value(*restricted(exact, r, pi), b)).astype(float)

        top = np.max([mean(pi, r) for pi in oracles.all_policies(P)], 0)
        try:
            best, program = mdp.solve(r, discount), mdp.solve_lp(r, discount)
        except ConvergenceError:
            refused += 1
            continue
        pi = best.policy.argmax(1)
        margin = 1e-9 * np.maximum(mean(pi, np.abs(r)), 1e-3)
        assert (np.abs((best.gains if discount is None else 0.1 * best.v) - top) <= margin).all()
        assert (top - mean(pi, r) <= margin).all()
        x = top.argmax() if discount is None else 0
        assert abs(program.objective - top[x]) <= margin[x]
    assert refused <= (discount is None)


@pytest.mark.parametrize("criterion", [{}, {"discount": 0.5}, {"horizon": 3}])
@pytest.mark.parametrize("X", [2, 300])
def test_a_state_with_a_huge_penalty_does_not_blur_those_that_never_reach_it(criterion, X):
    P, r = np.zeros((X, 2, X)), np.tile([0.2, 0.25], (X, 1))
    P[:, :, 1:], r[0] = 1 / (X - 1), -1e18
    for mdp in both(P, start=1):
        best = mdp.solve(r, **criterion)
        assert (best.policy[..., 1:, 1] == 1).all()
        if criterion:
            assert best.value == pytest.approx(0.5 if "discount" in criterion else 0.75)
        else:
            assert best.gain == pytest.approx(0.25)


@pytest.mark.parametrize("discount", [None, 0.9])
def test_the_linear_program_sees_past_a_penalty(discount):
    program = MDP(np.ones((1, 3, 1))).solve_lp([[0.2, 0.25, -1e9]], discount)
    assert program.objective == 0.25
    assert_array_equal(program.occupancy, [[0, 1, 0]])


def test_the_linear_program_keeps_tiny_probabilities():
    mdp = MDP([[[1, 1e-17], [1, 4e-17]], [[2e-17, 1]] * 2])
    program = mdp.solve_lp([[0, 0], [1, 1]])
    assert program.objective == pytest.approx(2 / 3)
    assert_allclose(program.occupancy.sum(1), [1 / 3, 2 / 3])
    assert mdp.solve_lp([[0, 0], [1e17, 1e17]], 0.5).objective == pytest.approx(4)


@pytest.mark.parametrize("seed", range(6))
def test_hitting_times_of_1e20_steps_are_optimised(seed):
    """In a birth-death chain the time over each edge is optimised on its own, from the ends."""
    X, rng = 24, np.random.default_rng(seed)
    inward, outward = rng.uniform(0.001, 0.02, (2, X)), rng.uniform(0.2, 0.9, (2, X))
    left = np.arange(X) < X // 2
    up, down = np.where(left, inward, outward), np.where(left, outward, inward)
    mdp = MDP(oracles.corridor(X, [(d, 1 - d - u, u) for d, u in zip(down, up, strict=True)]))

    def crossings(pick, forth, back):
        times = [0.0]
        for x in range(X - 1):
            times.append(pick((1 + back[:, x] * times[-1]) / forth[:, x]))
        return np.array(times)

    ways = (up, down), (down[:, ::-1], up[:, ::-1])
    assert mdp.diameter == pytest.approx(max(crossings(min, *way).sum() for way in ways), rel=1e-9)
    below, above = crossings(max, *ways[0]), crossings(max, *ways[1])[::-1]
    assert 1 / mdp.alpha == pytest.approx((1 + down * below + up * above).max(), rel=1e-9)


def test_the_best_way_through_several_wells():
    """The drift turns up to five times. In every state the best action has the best odds."""
    refused = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        X, turns, depth = rng.choice([12, 30, 60]), rng.choice([2, 4, 6]), rng.uniform(-2, 2)
        drift = depth * np.sign(np.sin(np.linspace(0, turns * np.pi, X)))
        odds, moves = np.exp(rng.normal(drift, 0.01, (2, X))), rng.uniform(0.3, 1, (2, X))
        up, down = moves * odds / (1 + odds), moves / (1 + odds)
        last = np.tile(np.arange(X)[:, None] == X - 1, 2)
        time = 0.0
        for x in range(X - 1):
            time = ((1 + down[:, x] * time) / up[:, x]).min()
        share = (1 / (1 + down[:, -1] * time)).max()
        ruin = np.cumsum(np.cumprod([1, *1 / odds.max(0)[1:-1]]))
        walk, game = (
            MDP(oracles.corridor(X, np.stack([down * go, 1 - moves * go, up * go], axis=1)))
            for go in (1, np.arange(X) % (X - 1) > 0)
        )
        won = game.solve(game.expect(1.0 * last[:, 0]) * ~last, discount=1)
        assert_allclose(won.v[1:-1], ruin[:-1] / ruin[-1], rtol=1e-6)
        try:
            assert walk.solve(last).gain == pytest.approx(share, rel=1e-6, abs=0)
            assert_allclose(game.solve(last).gains[1:], ruin / ruin[-1], rtol=1e-6)
        except ConvergenceError:
            refused += 1
    assert refused <= 2
