"""The learners for unknown transitions and full feedback, and their confidence boxes."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

import omdp_lib as om
from omdp_lib.learners.confidence.boxes import Boxes, bernstein_boxes, best_means, narrowed


def unknown(mdp, rewards, **options):
    return om.Episodic(mdp, rewards, transitions="unknown", **options)


def uneven(T, seed=0):
    mdp = om.instances.random_layered([1, 3, 2], seed=seed)
    return unknown(mdp, np.random.default_rng(seed).random((T, 6, 2)))


def best_row(box, x, a, v):
    limits = np.c_[box.low[x, a, :, 0], box.high[x, a, :, 0]]
    return linprog(-v, A_eq=np.ones((1, len(v))), b_eq=[1], bounds=limits).x


@pytest.mark.parametrize("n", [1, 2, 5])
def test_the_best_mean_in_a_box_matches_a_linear_program(n):
    rng = np.random.default_rng(n)
    box = bernstein_boxes(
        rng.dirichlet(np.ones(n), (3, 2))[..., None], rng.integers(0, 90, (3, 2, 1)), 1
    )
    v = rng.integers(0, 4, n) - 1.0
    expected = [[best_row(box, x, a, v) @ v for a in range(2)] for x in range(3)]
    np.testing.assert_allclose(best_means(box, v[:, None])[..., 0], expected, atol=1e-9)


@pytest.mark.parametrize("N", [1, 7, 400])
def test_a_box_holds_exactly_the_solutions_of_its_inequality(N):
    P_hat, p = np.linspace(0, 1, 11)[:, None], np.linspace(1e-4, 1 - 1e-4, 997)
    box = bernstein_boxes(P_hat[None, None], np.full((1, 1, 1), N), 2.0)
    inside = np.abs(p - P_hat) <= np.sqrt(2 * p * 2 / N) + 2 / (3 * N)
    np.testing.assert_array_equal((box.low[0, 0] <= p) & (p <= box.high[0, 0]), inside)


def test_boxes_that_share_no_law_give_way_to_the_new_one():
    def box(low, high):
        return Boxes(*np.reshape([low, high], (2, 1, 1, -1, 1)))

    old, new = box([0.5, 0, 0], [1, 1, 1]), box([0, 0.6, 0], [1, 1, 1])
    np.testing.assert_array_equal(narrowed(old, new).low, new.low)
    both = narrowed(old, box([0, 0.4, 0], [0.9, 1, 1]))
    assert (both.low.ravel().tolist(), both.high.ravel().tolist()) == ([0.5, 0.4, 0], [0.9, 1, 1])


@pytest.mark.parametrize("seed", range(3))
def test_fpop_plays_the_best_pair_of_a_policy_and_a_model(seed):
    learner = om.run(om.FPOP(width=0.3), uneven(60, seed), seed=seed).learner
    r, worth = (learner.G + learner.Z)[..., 0], {}
    rankings = {0: list(product(range(3), repeat=3)), 1: [(0, 1), (1, 0)]}
    corners = {
        (k, x, a): np.array(
            [
                best_row(learner.sets.layers[k], x, a, np.array(v, float))
                for v in vs
                if len(set(v)) == len(v)
            ]
        )
        for k, vs in rankings.items()
        for x, a in np.ndindex(1 + 2 * k, 2)
    }
    for actions in product(range(2), repeat=6):
        own = r[np.arange(6), actions]
        middle = [own[1 + x] + (corners[1, x, actions[1 + x]] @ own[4:]).max() for x in range(3)]
        worth[actions] = own[0] + (corners[0, 0, actions[0]] @ middle).max()
    assert worth[tuple(learner.act()[..., 0].argmax(1))] == pytest.approx(max(worth.values()))


@pytest.mark.parametrize("variant", ["book", "lazy", "paper"])
def test_when_the_noise_is_drawn_and_whether_the_sets_are_nested(variant):
    seen = om.run(om.FPOP(variant=variant), uneven(600), 4, record=["snapshot"]).history["snapshot"]
    redrawn, ended = np.diff(seen["Z"][:, 0, 0], axis=0) != 0, np.diff(seen["epoch"], axis=0) > 0
    np.testing.assert_array_equal(redrawn, ended | (variant == "book"))
    assert (np.diff(seen["high"], axis=0).max() > 1e-9) == (variant == "paper")


def test_with_one_layer_ucoreps_is_hedge():
    rewards = np.random.default_rng(0).random((80, 4))
    ours = om.run(om.UCOREPS(), unknown(om.LayeredMDP([np.ones((1, 4, 1))]), rewards[:, None]))
    hedge = om.run(om.Hedge(), om.Experts(rewards))
    np.testing.assert_allclose(ours.regret, hedge.regret, atol=1e-7)


def test_ucoreps_holds_the_occupancy_of_its_policy_in_its_own_model():
    learner = om.run(om.UCOREPS(width=0.2), uneven(80)).learner
    P = learner.P[..., 0]
    model = om.LayeredMDP([P[:1], P[1:4, :, :2], P[4:, :, :1]])
    omega = model.occupancy(learner.act()[..., 0])
    np.testing.assert_allclose(omega, learner.snapshot()["omega"][..., 0], atol=1e-8)


@pytest.mark.parametrize("width", [1e-3, 1])
def test_ucoreps_survives_its_largest_rate(width):
    mdp = om.instances.random_layered([1, 2, 3, 2, 3, 2, 3, 2], concentration=0.3)
    problem = unknown(mdp, om.instances.iid(60, np.random.default_rng(0).random((18, 2))))
    results = om.compare(
        {"ours": om.UCOREPS(eta=20, width=width), "uniform": om.Uniform()}, problem, 2
    )
    assert results["ours"].final_regret.max() < results["uniform"].final_regret.min()


@pytest.mark.parametrize("learner", [om.FPOP(scale=5), om.FPOP(variant="paper"), om.UCOREPS()])
def test_it_beats_uniform_play_where_the_myopic_learner_does_not(learner):
    problem = unknown(om.instances.fork(), om.instances.fork_rewards(1000))
    learners = {
        "ours": learner,
        "uniform": om.Uniform(),
        "myopic": om.PerState(om.Hedge(), feed="rewards"),
    }
    ours, uniform, myopic = (
        r.final_regret.mean() for r in om.compare(learners, problem, 4).values()
    )
    assert ours < 0.65 * uniform < 0.65 * myopic


def test_only_what_is_proved_has_a_bound():
    adaptive = unknown(om.instances.fork(), om.Adaptive(lambda past: np.zeros((5, 2)), 3, (5, 2)))
    for learner, oblivious, reacting in [
        (om.FPOP(), True, True),
        (om.FPOP(variant="lazy"), True, False),
        (om.FPOP(variant="paper"), False, False),
        (om.FPOP(width=0.9), False, False),
        (om.UCOREPS(width=2), True, True),
        (om.UCOREPS(width=0.9), False, False),
    ]:
        assert (om.run(learner, uneven(3)).bound is not None) == oblivious
        assert (om.run(learner, adaptive).bound is not None) == reacting


@pytest.mark.parametrize("cls", [om.FPOP, om.UCOREPS])
def test_bad_input_is_named(cls):
    for name, value in [("eta", 0), ("scale", -1), ("delta", 0), ("delta", 2), ("width", 0)]:
        with pytest.raises(ValueError, match=name):
            cls(**{name: value})
    with pytest.raises(om.SettingError, match="rewards"):
        om.run(cls(), unknown(om.instances.fork(), np.zeros((2, 5, 2)), feedback="bandit"))
