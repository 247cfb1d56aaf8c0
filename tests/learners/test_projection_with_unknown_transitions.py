"""The projection on to plausible occupancy measures, against a generic solver."""

import numpy as np
import pytest
from scipy.optimize import minimize

import omdp_lib as om
from omdp_lib.learners.confidence.balls import Balls
from omdp_lib.learners.confidence.boxes import Boxes
from omdp_lib.learners.projection.known_transitions import project
from omdp_lib.learners.projection.unknown_transitions import MoveMeasures


def case(seed, kind, sizes=(1, 3, 2), runs=1, width=0.3, spread=1.0, sparse=False):
    rng = np.random.default_rng(seed)
    shapes = zip(sizes, [*sizes[1:], 1], strict=True)
    P = [rng.dirichlet(np.ones(y), (x, 2)) for x, y in shapes]
    mdp = om.LayeredMDP([rng.multinomial(2, rows) / 2 for rows in P] if sparse else P)
    problem = om.Episodic(mdp, np.zeros((1, mdp.n_states, 2)), transitions="unknown")
    space = MoveMeasures(problem.task(runs, rng))
    centre = np.zeros_like(space.uniform()[1])
    for layer, rows in zip(mdp.layers, mdp.P, strict=True):
        centre[layer, :, : rows.shape[2]] = rows[..., None]
    radius = width * rng.uniform(0.2, 2, centre.shape)
    box = Boxes(np.maximum(centre - radius, 0), (centre + radius) * space.real)
    sets = Balls(centre, radius[:, :, 0]) if kind == "ball" else box
    p = np.exp(spread * rng.normal(size=centre.shape)) * space.real
    log_omega = spread * rng.normal(size=centre[:, :, 0].shape)
    return mdp, space, sets, log_omega, p / p.sum(2, keepdims=True)


def imbalance(mdp, omega):
    inflow = [
        omega[layer, :, : P.shape[2]].sum((0, 1))
        for layer, P in zip(mdp.layers, mdp.P, strict=True)
    ]
    return np.concatenate([np.ones_like(inflow[-1]), *inflow[:-1]]) - omega.sum((1, 2))


@pytest.mark.parametrize("kind", ["ball", "box"])
@pytest.mark.parametrize("seed", range(3))
def test_the_projection_matches_a_primal_solver(kind, seed):
    mdp, space, sets, log_omega, p = case(seed, kind)
    real = np.broadcast_to(space.real, p.shape)
    w = (np.exp(log_omega)[:, :, None] * p)[real]

    def measure(z):
        omega = np.zeros(p.shape)
        omega[real] = z
        return omega

    def slack(z):
        omega = measure(z)
        mass = omega.sum(2, keepdims=True)
        if kind == "box":
            return np.r_[(omega - sets.low * mass)[real], (sets.high * mass - omega)[real]]
        signs = np.array(list(np.ndindex(2, 2, 2))) * 2 - 1
        norms = np.einsum("sy,xayr->xasr", signs, omega - sets.centre * mass)
        return (sets.radius[:, :, None] * mass - norms).ravel()

    best = minimize(
        lambda z: (z @ np.log(z / w) - z.sum(), np.log(z / w)),
        np.full(len(w), 0.1),
        jac=True,
        method="SLSQP",
        bounds=[(1e-12, 1)] * len(w),
        constraints=[
            {"type": "eq", "fun": lambda z: imbalance(mdp, measure(z)).ravel()},
            {"type": "ineq", "fun": slack},
        ],
        options={"ftol": 1e-13, "maxiter": 500},
    )
    log_omega, p = space.project(log_omega, p, sets)
    np.testing.assert_allclose((np.exp(log_omega)[:, :, None] * p)[real], best.x, atol=2e-6)


@pytest.mark.parametrize("kind", ["ball", "box"])
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(("width", "spread"), [(0.01, 1), (0.1, 10), (1e-6, 3), (1, 30)])
def test_hard_projections_end_inside_the_set(kind, sparse, width, spread):
    mdp, space, sets, *start = case(5, kind, (1, 2, 5, 1, 3), 16, width, spread, sparse)
    log_omega, p = space.project(*start, sets)
    assert np.abs(imbalance(mdp, np.exp(log_omega)[:, :, None] * p)).max() < 1e-8
    np.testing.assert_allclose(p.sum(2), 1)
    if kind == "ball":
        assert (np.abs(p - sets.centre).sum(2) <= sets.radius + 1e-12).all()
    else:
        assert (p >= sets.low - 1e-12).all()
        assert (p <= sets.high + 1e-12).all()


@pytest.mark.parametrize("kind", ["ball", "box"])
def test_sets_of_one_model_give_the_projection_of_known_transitions(kind):
    mdp, space, sets, log_omega, _ = case(0, kind, runs=3, width=0)
    P = sets.centre if kind == "ball" else sets.low
    found, _ = space.project(log_omega, P, sets)
    np.testing.assert_allclose(np.exp(found), np.exp(project(mdp, log_omega)), atol=1e-8)


def test_the_uniform_measure_conserves_flow():
    mdp, space, *_ = case(0, "ball")
    log_omega, p = space.uniform()
    np.testing.assert_allclose(imbalance(mdp, np.exp(log_omega)[:, :, None] * p), 0, atol=1e-12)
