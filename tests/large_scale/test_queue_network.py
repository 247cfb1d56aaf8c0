"""The network against a step-by-step enumeration, reference values and the general planner."""

import itertools

import numpy as np
import pytest
from scipy import sparse

import omdp_lib as om
from omdp_lib.large_scale import QueueNetwork, threshold
from omdp_lib.large_scale.kronecker import KroneckerMDP
from omdp_lib.models.solution import ConvergenceError

RULES = ["literal", "guarded"]


def enumerated(buffers, rule):
    """P[x, a, y] straight from the equation of motion."""
    shape = [b + 1 for b in buffers]
    P = np.zeros((*shape, 4, *shape))
    for x in np.ndindex(*shape):
        for a, served in enumerate([(0, 1), (0, 2), (3, 1), (3, 2)]):
            rates = [
                rate * (i in served and (rule == "literal" or x[i] > 0))
                for i, rate in enumerate([0.12, 0.12, 0.28, 0.28])
            ]
            for events in itertools.product((0, 1), repeat=6):
                chance = 1
                for happens, rate in zip(events, [*rates, 0.08, 0.08], strict=True):
                    chance *= rate if happens else 1 - rate
                if chance:
                    d1, d2, d3, d4, a1, a3 = events
                    y = np.clip(np.add(x, [a1 - d1, d1 - d2, a3 - d3, d3 - d4]), 0, buffers)
                    P[(*x, a, *y)] += chance
    return P.reshape(np.prod(shape), 4, -1)


@pytest.mark.parametrize("rule", RULES)
def test_successors_and_predecessors_follow_the_equation(rule):
    network, P = QueueNetwork((3, 2, 1, 2), rule), enumerated((3, 2, 1, 2), rule)
    np.testing.assert_allclose(network.mdp.P, P, atol=1e-14)
    x, a, chance = network.predecessors(network.states())
    listed, source = np.zeros_like(P), np.ravel_multi_index(tuple(x.T), network.shape).T
    np.add.at(listed, (source, a, np.arange(len(P))[:, None]), chance)
    np.testing.assert_allclose(listed, P, atol=1e-14)


@pytest.mark.parametrize(
    ("rule", "costs"),
    [("literal", [7.106891, 12.674607, 13.194315]), ("guarded", [7.200758, 8.148409, 11.267314])],
)
def test_brackets_hold_the_values_of_relative_value_iteration(rule, costs):
    network = QueueNetwork((9, 6, 6, 9), rule)
    for policy, cost in zip([None, "LBFS", "LONGER"], costs, strict=True):
        low, high = network.bracket(policy, 1e-5)
        assert low - 1e-6 <= cost <= high + 1e-6 and high - low <= 1e-5


def test_matrix_free_work_agrees_with_the_general_planner():
    network = QueueNetwork((6, 5, 4, 5))
    r = -np.repeat(network.cost(network.states())[:, None], 4, 1)
    policy = np.random.default_rng(0).dirichlet(np.ones(4), network.n_states)
    assert network.optimal_cost() == pytest.approx(-network.mdp.solve(r).gain, abs=1e-4)
    omega = network.mdp.occupancy(policy)
    assert network.average_cost(policy) == pytest.approx(-(omega * r).sum(), abs=1e-4)
    np.testing.assert_allclose(network.occupancy(policy), omega, atol=1e-7)


def test_a_small_residual_is_not_taken_for_a_stationary_distribution():
    """The first half flips so seldom that any split of its mass all but stands still."""
    rare = sparse.csr_array([[1 - 1e-13, 1e-13], [3e-13, 1 - 3e-13]])
    quick = sparse.csr_array(np.full((2, 2), 0.5))
    solver = KroneckerMDP([rare], [quick], np.zeros((2, 2)), [np.ones((2, 1))] * 2)
    with pytest.raises(ConvergenceError):
        solver.stationary(np.ones((1, 2, 2)))


def test_exact_costs_follow_a_subclass_and_any_spelling_of_a_policy():
    class Dearer(QueueNetwork):
        def cost(self, x):
            return 2 * super().cost(x)

    for buffers, rule in itertools.product([(2, 1, 1, 2), (1, 2, 2, 1)], RULES):
        network = QueueNetwork(buffers, rule)
        for name in ["LBFS", "LONGER"]:
            assert network.average_cost(name) == network.average_cost(network.table(name))
        assert Dearer(buffers, rule).optimal_cost() == pytest.approx(2 * network.optimal_cost())


def test_lbfs_is_the_lowest_threshold_rule():
    network = QueueNetwork((2, 2, 2, 2))
    assert np.array_equal(network.table(threshold(0, 0)), network.table("LBFS"))


@pytest.mark.filterwarnings("ignore::scipy.linalg.LinAlgWarning")
def test_a_cost_that_depends_on_the_start_is_not_reported():
    network = QueueNetwork((6, 5, 4, 5))
    with pytest.raises(om.ConvergenceError, match="depend on the first state"):
        network.average_cost(lambda x: np.eye(4)[np.where(x[:, 1] == 5, 1, 2)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: QueueNetwork((9, 6, 6)), "buffers has shape"),
        (lambda: QueueNetwork((9, 0, 6, 9)), r"buffers\[1\] is 0"),
        (lambda: QueueNetwork(rule="strict"), "rule is 'strict'"),
        (lambda: QueueNetwork().average_cost("FIFO"), "policy is 'FIFO'"),
        (lambda: QueueNetwork().average_cost(lambda x: x[:, 0]), "policy has shape"),
        (lambda: QueueNetwork([999] * 4).optimal_cost(), "1,000,000,000,000 states"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
