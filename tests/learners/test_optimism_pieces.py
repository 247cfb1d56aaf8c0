"""Counts, confidence balls and optimistic plans, against recounts, LPs and exact planners."""

from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import linprog

import omdp_lib as om
from omdp_lib.learners.confidence import extended_value_iteration as extended
from omdp_lib.learners.confidence.balls import (
    l1_radius,
    optimistic_rows,
    optimistic_step,
)
from omdp_lib.learners.confidence.extended_value_iteration import extended_value_iteration
from omdp_lib.learners.confidence.visits import Visits, most_epochs


def best_in_ball(centre, radius, v):
    n, eye = len(v), np.eye(len(v))
    rows = np.block([[eye, -eye], [-eye, -eye], [np.zeros(n), np.ones(n)]])
    total = [np.r_[np.ones(n), np.zeros(n)]]
    return -linprog(np.r_[-v, np.zeros(n)], rows, np.r_[centre, -centre, radius], total, [1]).fun


@pytest.mark.parametrize("width", [1, 2, 3, 7])
def test_the_optimistic_step_solves_the_linear_program(width):
    rng = np.random.default_rng(width)
    P = np.moveaxis(rng.multinomial(6, np.ones(width) / width, (2, 3, 4)) / 6, -1, 2)
    radius = rng.choice([0, 0.05, 0.4, 1.3, 2, 50], (2, 3, 4))
    v = rng.integers(-2, 3, (width, 4)).astype(float)
    laws = optimistic_rows(P, radius, v)
    values = (laws * v).sum(2)
    assert laws.min() >= 0 and np.allclose(laws.sum(2), 1)
    assert (np.abs(laws - P).sum(2) <= radius + 1e-12).all()
    for x, a, run in np.ndindex(radius.shape):
        ball = P[x, a, :, run], radius[x, a, run], v[:, run]
        assert values[x, a, run] == pytest.approx(best_in_ball(*ball), abs=1e-8)
        assert np.allclose(optimistic_step(*ball), laws[x, a, :, run])


@pytest.mark.parametrize(
    ("ball", "complaint"),
    [
        (([0.5, 0.6], 1, [0, 1]), "p_hat"),
        (([0.5, 0.5], -1, [0, 1]), "radius is -1"),
        (([0.5, 0.5], 1, [0, 1, 2]), "v has shape"),
        (([0.5, 0.5], 1, [0, np.nan]), r"v\[1\] is nan"),
    ],
)
def test_a_bad_ball_is_refused(ball, complaint):
    with pytest.raises(ValueError, match=complaint):
        optimistic_step(*ball)


@pytest.mark.parametrize("width", [2, 3, 8])
def test_a_ball_misses_no_more_often_than_stated(width):
    p, rng = np.full(width, 1 / width), np.random.default_rng(0)
    for n in (5, 50, 500):
        errors = np.abs(rng.multinomial(n, p, 4000) / n - p).sum(1)
        radius = l1_radius(np.array(n), width, np.log(1 / 0.2))
        assert (errors > radius).mean() <= 0.2 < (errors > radius / 4).mean()
    assert l1_radius(np.array(0), width, 1, width=1e-3) == 2


class Counter(om.Uniform):
    act_block = None

    def start(self, task):
        super().start(task)
        self.visits, self.seen = Visits(task), []

    def update(self, observation):
        moves = observation.state, observation.action, observation.next_state
        self.seen.append((*map(np.atleast_2d, moves), self.visits.add(observation)))


@pytest.mark.parametrize("episodic", [True, False])
def test_visits_agree_with_a_recount(episodic):
    T, X, A = 150, 6, 2
    if episodic:
        problem = om.Episodic(om.instances.random_layered([1, 3, 2]), np.zeros((T, X, A)))
        blocks = [
            (slice(0, 1), slice(1, 4)),
            (slice(1, 4), slice(4, 6)),
            (slice(4, 6), slice(6, 7)),
        ]
    else:
        P = np.random.default_rng(0).dirichlet([9, 9, 9, 9, 1, 1e-3], (X, A))
        problem = om.Continuing(om.MDP(P), np.zeros((T, X, A)))
        blocks = [(slice(0, X), slice(0, X))]
    counter = om.run(Counter(), problem, runs=3).learner
    for run in range(3):
        before, within, epochs = np.zeros((X, A, X + 1)), np.zeros((X, A, X + 1)), 1
        for x, a, y, ended in counter.seen:
            within[x[:, run], a[:, run], y[:, run]] += 1
            assert ended[run] == (within.sum(2) >= np.maximum(1, before.sum(2))).any()
            if ended[run]:
                before, within, epochs = before + within, 0 * within, epochs + 1
        assert counter.visits.epoch[run] == epochs <= most_epochs(X * A, T * len(blocks))
        assert (counter.visits.N[..., run] == before.sum(2)).all()
        layers = counter.visits.by_layer(counter.visits.P_hat)
        for P_hat, (here, there) in zip(layers, blocks, strict=True):
            moves = before[here, :, there] + (before[here].sum(2, keepdims=True) == 0)
            assert np.allclose(P_hat[..., run], moves / moves.sum(2, keepdims=True))
            assert (counter.visits.n_successors[here] == moves.shape[2]).all()


def plan(r, P, radius, tolerance=1e-8):
    radii, start = np.broadcast_to(radius, r.shape)[..., None], np.zeros((len(r), 1))
    return extended_value_iteration(r[..., None], P[..., None], radii, start, tolerance)


@pytest.mark.parametrize("exact_sweeps", [0, extended.EXACT_SWEEPS])
@pytest.mark.parametrize("seed", range(6))
def test_the_plan_has_the_gain_of_the_extended_mdp(seed, exact_sweeps, monkeypatch):
    monkeypatch.setattr(extended, "EXACT_SWEEPS", exact_sweeps)
    rng = np.random.default_rng(seed)
    P, r = rng.multinomial(2, np.ones(4) / 4, (4, 2)) / 2, rng.random((4, 2))
    radius = rng.uniform(0.02, 0.8, (4, 2))
    # The extended MDP has an action for each real action and each ranking of the successors.
    corners = [
        [optimistic_step(P[x, a], radius[x, a], v) for a in (0, 1) for v in permutations(range(4))]
        for x in range(4)
    ]
    wanted = om.MDP(corners).solve(r.repeat(24, axis=1)).gain
    assert plan(r, P, radius)[2] == pytest.approx([wanted], abs=1e-7)


@pytest.mark.parametrize("exact_sweeps", [0, extended.EXACT_SWEEPS])
def test_a_periodic_model_converges(exact_sweeps, monkeypatch):
    monkeypatch.setattr(extended, "EXACT_SWEEPS", exact_sweeps)
    cycle, r = np.roll(np.eye(5), 1, axis=1)[:, None], np.eye(5)[:, :1]
    assert plan(r, cycle, 1e-9)[2] == pytest.approx([0.2], abs=1e-7)


def test_a_model_that_is_nearly_cut_in_two_converges():
    assert plan(np.array([[0.2], [0.7]]), np.eye(2)[:, None], 1e-8, 1e-4)[2] == pytest.approx(
        [0.7], abs=1e-4
    )


def test_a_plan_that_has_not_converged_says_so(monkeypatch):
    monkeypatch.setattr(extended, "EXACT_SWEEPS", 0)
    monkeypatch.setattr(extended, "MAX_SWEEPS", 50)
    with pytest.raises(om.ConvergenceError, match="not converged after 50 sweeps"):
        plan(np.array([[0.2], [0.7]]), np.eye(2)[:, None], 1e-8)
