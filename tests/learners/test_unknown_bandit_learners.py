"""Upper occupancy bounds, UOB-REPS and dilated bonuses, against independent oracles."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from scipy.special import kl_div

import omdp_lib as om
from omdp_lib.learners.confidence.occupancy_bounds import BanditBoxes
from omdp_lib.learners.confidence.parameters import Confidence


def hidden(mdp, rewards):
    return om.Episodic(mdp, rewards, "bandit", "unknown")


def noise(mdp, T):
    return np.random.default_rng(0).random((T, mdp.n_states, mdp.n_actions))


def moves_polytope(mdp, low, high):
    """Return the moves (x, a, y), the flow equations ``E w = e`` and the boxes ``G w <= 0``."""
    moves = [
        (layer.start + x, a, layer.stop + y, lo[x, a, y], hi[x, a, y])
        for layer, lo, hi in zip(mdp.layers, low, high, strict=True)
        for x, a, y in np.ndindex(lo.shape)
    ]
    x, a, y, lo, hi = map(np.array, zip(*moves, strict=True))
    states, eye = np.arange(mdp.n_states)[:, None], np.eye(len(x))
    pair = (x[:, None] == x) & (a[:, None] == a)
    G = np.vstack([eye - hi[:, None] * pair, lo[:, None] * pair - eye])
    return x, a, 1.0 * (x == states) - (y == states), np.eye(mdp.n_states)[0], G


def plausible_optimum(mdp, policy, low, high, pay):
    """Return the most ``pay[x]`` that the policy collects in any model of the box, by an LP."""
    x, a, E, e, G = moves_polytope(mdp, low, high)
    obeys = (x[:, None] == x) * ((a[:, None] == a) - policy[x, a][:, None])
    return -linprog(-pay[x], G, np.zeros(len(G)), np.vstack([E, obeys]), np.r_[e, 0 * x]).fun


def ends(boxes, run):
    return [box.low[..., run] for box in boxes.layers], [box.high[..., run] for box in boxes.layers]


@pytest.mark.parametrize("sizes", [[1], [1, 3], [1, 3, 2, 4], [1, 2, 1, 3]])
def test_visit_bounds_match_a_linear_program(sizes):
    rng, mdp = np.random.default_rng(1), om.instances.random_layered(sizes, 3)
    policy = rng.dirichlet(np.ones(3), mdp.n_states)
    low = [P * rng.random(P.shape) for P in mdp.P]
    high = [np.minimum(P + 0.3 * rng.random(P.shape), 1) for P in mdp.P]
    least, greatest = om.visit_bounds(policy, low, high)
    for x, pay in enumerate(np.eye(mdp.n_states)):
        assert greatest[x] == pytest.approx(plausible_optimum(mdp, policy, low, high, pay))
        assert least[x] == pytest.approx(-plausible_optimum(mdp, policy, low, high, -pay))
    assert np.allclose(om.visit_bounds(policy, mdp.P, mdp.P), mdp.occupancy(policy).sum(1))


@pytest.mark.parametrize(
    ("low", "high", "message"),
    [
        ([0.6, 0.1], [0.5, 0.9], r"low\[0\]\[0, 0, 0\] is 0.6"),
        ([0.6, 0.6], [0.9, 0.9], r"sum of low\[0\].* is 1.2"),
        ([0.1, 0.1], [0.25, 0.5], r"sum of high\[0\].* is 0.75"),
        ([np.nan, 0.1], [0.9, 0.9], r"low\[0\]\[0, 0, 0\] is nan"),
        ([0.1, 0.1], [0.9, 0.9, 0.9], r"high\[0\]"),
    ],
)
def test_visit_bounds_refuse_a_bad_box(low, high, message):
    last = np.ones((2, 1, 1))
    with pytest.raises(ValueError, match=message):
        om.visit_bounds([0, 0, 0], [[[low]], last], [[[high]], last])


@pytest.mark.parametrize("kind", [om.UOBREPS, om.DilatedPO])
@pytest.mark.parametrize("bad", [{"eta": 0}, {"gamma": 0}, {"width": -1}, {"delta": 2}])
def test_bad_parameters_are_named(kind, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        kind(**bad)


class Watcher(om.Learner):
    """Plays at random, and notes the runs in which a box or an occupancy bound misses."""

    batched = True

    def __init__(self, mdp, width):
        self.mdp, self.width = mdp, width

    def start(self, task):
        self.task, self.boxes = task, BanditBoxes(task, Confidence(0.5, self.width))
        self.missed, self.wrong = np.zeros((2, task.runs), bool)

    def act(self):
        return om.softmax(2 * self.task.rng.normal(size=(*self.task.shape, self.task.runs)), axis=1)

    def update(self, observation):
        self.boxes.add(observation)
        for box, P in zip(self.boxes.layers, self.mdp.P, strict=True):
            self.missed |= ((box.low > P[..., None]) | (box.high < P[..., None])).any((0, 1, 2))
        policy = self.act()
        omega = self.mdp.visits(policy)[:, None] * policy
        lower, upper = self.boxes.lower_and_upper(policy)
        assert np.array_equal(upper, self.boxes.upper(policy))
        self.wrong |= ((lower > omega + 1e-12) | (upper < omega - 1e-12)).any((0, 1))


@pytest.mark.parametrize(("width", "least", "most"), [(1, 0, 0.5 / 5), (0.35, 0.2, 0.95)])
def test_boxes_cover_at_their_rate_and_then_the_occupancy_is_bracketed(width, least, most):
    mdp = om.instances.random_layered([1, 3, 2])
    watcher = om.run(Watcher(mdp, width), hidden(mdp, noise(mdp, 150)), runs=100).learner
    assert least <= watcher.missed.mean() <= most
    assert not (watcher.wrong & ~watcher.missed).any()


def played(learner, mdp, T, runs=2):
    """Return the learner after T episodes, and the walk of one more for it to learn from."""
    result = om.run(learner, hidden(mdp, noise(mdp, T)), runs, record=["state", "action"])
    x, a = result.history["state"][-1], result.history["action"][-1]
    y = np.vstack([x[1:], np.full(runs, mdp.n_states)])
    walk = {"state": x, "action": a, "next_state": y, "reward": np.full(x.shape, 0.25)}
    return result.learner, om.Observation(walk | {"policy": result.learner.act()}, {})


def test_a_step_of_uobreps_is_the_projection_that_a_generic_solver_finds():
    mdp = om.instances.random_layered([1, 3, 2])
    learner, walk = played(om.UOBREPS(eta=0.05, width=0.3), mdp, 60)
    widths = [P.shape[2] for P in mdp.P]

    def measure():
        padded = np.exp(learner.log_omega[:, :, None, 1]) * learner.P[..., 1]
        return np.hstack(
            [padded[k, :, :n].ravel() for k, n in zip(mdp.layers, widths, strict=True)]
        )

    before, policy = measure(), learner.act()[..., 1]
    upper = om.visit_bounds(policy, *ends(learner.boxes, 1))[1][:, None] * policy
    seen = np.zeros(policy.shape)
    seen[walk.state[:, 1], walk.action[:, 1]] = 0.75
    learner.update(walk)
    x, a, E, e, G = moves_polytope(mdp, *ends(learner.boxes, 1))
    target = before * np.exp(-0.05 * seen / (upper + 0.05))[x, a]
    G = G[G.any(1)]
    solved = minimize(
        lambda w: (kl_div(w, target).sum(), np.log(w / target)),
        before,
        jac=True,
        method="SLSQP",
        bounds=[(1e-12, 1)] * len(x),
        constraints=[
            {"type": "eq", "fun": lambda w: E @ w - e},
            {"type": "ineq", "fun": lambda w: -G @ w},
        ],
        options={"ftol": 1e-14, "maxiter": 500},
    )
    assert np.abs(measure() - before).max() > 1e-3
    assert np.allclose(measure(), solved.x, atol=1e-6)


def test_the_dilated_bonus_is_the_most_that_a_plausible_model_pays():
    mdp = om.instances.random_layered([1, 3, 2, 2])
    learner, walk = played(om.DilatedPO(eta=0.05, width=0.3), mdp, 60)
    policy, box, gamma = learner.act()[..., 1], ends(learner.boxes, 1), learner.gamma
    learner.update(walk)
    lower, upper = (mu[:, None] * policy for mu in om.visit_bounds(policy, *box))
    b = 4 * (policy * (3 * gamma + upper - lower) / (upper + gamma)).sum(1)
    depth = np.repeat(range(4), [1, 3, 2, 2])
    most = plausible_optimum(mdp, policy, *box, 1.25**depth * b)
    assert policy[0] @ learner.B[0, :, 1] == pytest.approx(most)
    pairs = walk.state[:, 1], walk.action[:, 1]
    assert np.allclose(learner.q_hat[..., 1][pairs] * (upper[pairs] + gamma), [3, 2.25, 1.5, 0.75])


@pytest.mark.parametrize("learner", [om.UOBREPS(), om.DilatedPO(eta_scale=10)], ids=["UOB", "PO"])
def test_it_beats_uniform_play_with_no_map(learner):
    problem = hidden(om.instances.ridge(), om.instances.ridge_rewards(600))
    results = om.compare({"learner": learner, "uniform": om.Uniform()}, problem, runs=4)
    assert results["learner"].final_regret.max() < 0.7 * results["uniform"].final_regret.min()


def test_only_bonuses_open_the_lock():
    learners = {str(b): om.DilatedPO(eta=0.1, gamma=0.001, width=0.1, bonus=b) for b in (0, 0.1)}
    results = om.compare(learners, hidden(*om.instances.combination_lock(800)), runs=4)
    assert results["0.1"].final_regret.mean() < 0.6 * results["0"].final_regret.mean()


@pytest.mark.parametrize("width", [0.001, 1])
def test_uobreps_survives_huge_steps(width):
    problem = hidden(*om.instances.roadworks(300, diverted=0.5))
    result = om.run(om.UOBREPS(eta=1, gamma=0.01, width=width), problem, runs=2)
    assert np.isfinite(result.regret).all()


def test_the_bounds_are_the_theorems_and_hold_only_under_their_conditions():
    sizes, X, A, L, T = [1, 3, 2], 6, 2, 3, 5
    mdp = om.instances.random_layered(sizes)
    problem = hidden(mdp, noise(mdp, T))
    iota = np.log(10 * X**2 * A * T / 0.1)
    doubt = 32 * L * X * np.sqrt(A * T * iota) + 155 * L * X**3 * A * iota**2
    C, eta, gamma = sum(np.log(x * A * y) for x, y in pairwise([*sizes, 1])), 0.005, 0.04
    uob = C / eta + eta * X * A / 2 * (T + iota / (2 * gamma)) + L * iota / (2 * gamma)
    uob += gamma * X * A * T + L * np.sqrt(2 * T * iota) + 2 * doubt
    po = L * (np.log(A) + 0.1 * T) / eta + 3 * np.e * gamma * L * X * A * T + 2 * np.e * L * doubt
    for kind, value in [(om.UOBREPS, uob), (om.DilatedPO, po)]:
        assert om.run(kind(eta=eta, gamma=gamma, delta=0.1), problem).bound == pytest.approx(
            value, 1e-12
        )
        assert om.run(kind(), problem).bound is not None
        assert om.run(kind(width=0.5), problem).bound is None
    for outside in ({"eta_scale": 2}, {"bonus": 0.5}, {"eta": 0.1}):
        assert om.run(om.DilatedPO(**outside), problem).bound is None
    reacting = hidden(mdp, om.Adaptive(lambda past: np.ones((X, A)), T, (X, A)))
    assert om.run(om.DilatedPO(), reacting).bound is None
    assert om.run(om.UOBREPS(), reacting).bound_kind == "high probability"


def test_the_instances_have_their_stated_optima():
    for (mdp, rewards), best in [
        (om.instances.combination_lock(10, L=4), 40),
        (om.instances.roadworks(10), 10 + 8 * 0.8),
    ]:
        result = om.run(om.Uniform(), om.Episodic(mdp, rewards))
        assert result.regret[-1] + result.reward[-1] == pytest.approx(best)
