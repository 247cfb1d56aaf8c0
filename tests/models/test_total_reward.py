"""``discount=1`` without a horizon: the total reward until termination."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from omdp_lib.models.mdp import MDP
from tests.models import oracles
from tests.models.oracles import both, restricted


def deterministic(moves):
    return MDP(np.eye(len(moves))[np.array(moves)])


@pytest.mark.parametrize("family", [oracles.awkward, oracles.badly_scaled])
@pytest.mark.parametrize("seed", range(40))
def test_the_total_is_the_best_of_all_policies_that_end(family, seed):
    P, r = family(seed)
    P[-1], r[-1] = np.eye(len(P))[-1], 0
    r = -np.abs(r) if seed % 4 == 0 else r * (np.random.default_rng(seed).random(r.shape) < 0.6)
    exact, mdp = oracles.exact_rows(P), both(P)[seed % 2]

    def total(pi, r):
        return oracles.exact_value(*restricted(exact, r, pi), oracles.ALMOST_ONE).astype(float)

    totals = [(total(pi, r), total(pi, np.abs(r))) for pi in oracles.all_policies(P)]
    proper = [v for v, size in totals if size.max() < 1e70]
    if not proper or max(v.max() for v, _ in totals) > 1e70:
        with pytest.raises(ValueError, match="unbounded"):
            mdp.solve(r, discount=1)
        return
    best = mdp.solve(r, discount=1)
    for v in best.v, best.q.max(1), total(best.policy.argmax(1), r):
        assert_allclose(v, np.max(proper, 0), rtol=1e-9, atol=1e-11)


def test_ties_go_to_the_actions_that_collect_soonest():
    """From state 0: wait, go round by state 1, or take either of two direct ways."""
    mdp = deterministic([[0, 1, 2, 2], [2, 2, 2, 2], [2, 2, 2, 2]])
    best = mdp.solve([[0, 0, 1, 1], [1, 1, 1, 1], [0, 0, 0, 0]], discount=1)
    assert_array_equal(best.q[0], 1)
    assert_array_equal(best.policy[0], [0, 0, 0.5, 0.5])


def test_waiting_is_not_tied_with_a_wait_of_1e18_steps_that_pays():
    best = MDP([[[1, 0], [1, 1e-18]], [[0, 1], [0, 1]]]).solve([[0, 1], [0, 0]], discount=1)
    assert best.value == pytest.approx(1e18)
    assert_array_equal(best.policy[0], [0, 1])


def test_a_cycle_that_pays_nothing_is_an_end_like_any_other():
    best = deterministic([[1, 2], [0, 2], [2, 2]]).solve([[0, -1], [0, -1], [0, 0]], discount=1)
    assert_array_equal(best.v, 0)
    assert_array_equal(best.policy[:2], [[1, 0], [1, 0]])


def test_a_cycle_whose_rewards_cancel_never_ends():
    mdp, r = deterministic([[1, 2], [0, 2], [2, 2]]), [[1, -10], [-1, -10], [0, 0]]
    best = mdp.solve(r, discount=1)
    assert_array_equal(best.v, [-9, -10, 0])
    assert_array_equal(best.policy[:2], [[1, 0], [0, 1]])
    assert mdp.evaluate([1, 0, 0], r, discount=1).v.tolist() == [-10, -11, 0]
    with pytest.raises(ValueError, match="has no limit: policy returns to state 0 for ever"):
        mdp.evaluate([0, 0, 0], r, discount=1)


@pytest.mark.parametrize(
    ("r", "message"),
    [
        ([[2, 0], [-1, 0], [0, 0]], "is unbounded: a policy can return to state [01] for ever"),
        ([[1 + 1e-9, 0], [-1, 0], [0, 0]], "is unbounded: a policy"),
        ([[1, -1e18], [0, -1e18], [0, 0]], "may be unbounded|is unbounded: a policy"),
        ([[-1, 0], [-1, 0], [-1, -1]], "from state 0 no policy reaches"),
    ],
)
def test_an_unbounded_total_is_said_to_be_so(r, message):
    with pytest.raises(ValueError, match=message):
        deterministic([[1, 2], [0, 2], [2, 2]]).solve(r, discount=1)


def test_a_long_gamblers_ruin_has_its_closed_form():
    """The gambler may pass, or bet at a small or a large disadvantage. The last state pays 1."""
    X = 3000
    live = 1.0 * (np.arange(X) % (X - 1) > 0)
    moves = [(0, 1, 0), *(((1 - p) * live, 1 - live, p * live) for p in (0.49, 0.4))]
    mdp = MDP(oracles.corridor(X, moves))
    best = mdp.solve(live[:, None] * mdp.expect(1.0 * (np.arange(X) == X - 1)), discount=1)
    odds = (0.51 / 0.49) ** np.arange(X)
    assert_allclose(best.v[:-1], (odds[:-1] - 1) / (odds[-1] - 1), rtol=1e-9)
    assert (best.policy[1:-1, 1] == 1).all()
