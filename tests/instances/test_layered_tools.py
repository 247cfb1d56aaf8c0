"""The purchasing problem, the lower bound's construction, and the views of a layered game."""

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.instances import Purchasing, episodic_lower_bound


def ledger(prices, problem, policy, capacity, fee, fill):
    """Return one year's expected bill, by following every delivery that may or may not come."""

    def from_month(month, stock):
        if month == len(prices):
            assert stock == 0
            return 0.0
        total = 0.0
        for wanted, chance in enumerate(policy[problem.mdp.layers[month].start + stock]):
            room = min(capacity, len(prices) - month - 1)
            order = min(max(wanted, 1 - stock), room + 1 - stock)
            for lots, odds in [(2, fill), (1, 1 - fill)] if order == 2 else [(order, 1)]:
                left = stock + lots - 1
                bill = lots * prices[month] + fee * left + from_month(month + 1, left)
                total += chance * odds * bill
        return total

    return from_month(0, 0)


@pytest.mark.parametrize(("months", "capacity"), [(1, 3), (4, 0), (5, 1), (6, 2), (6, 9)])
def test_bills_agree_with_a_ledger(months, capacity):
    rng = np.random.default_rng(months)
    prices = rng.uniform(1, 3, (3, months))
    problem = Purchasing(prices, capacity, fee=25, fill=0.7)
    policy = rng.dirichlet(np.ones(3), problem.mdp.n_states)
    lots = 1000 * prices[1:] / prices[:-1, -1:]
    bills = [ledger(year, problem, policy, capacity, 25, 0.7) for year in lots]
    assert problem.bill(om.run(om.Fixed(policy), problem))[:, 0] == pytest.approx(np.cumsum(bills))


def test_later_prices_change_no_earlier_decision():
    prices = om.data.commodities()["Kolkata tea"].reshape(-1, 12)[:12]
    changed = prices.copy()
    changed[8:] *= np.linspace(2, 1, 12)
    first, second = (
        om.run(om.PerState(om.AdaHedge()), Purchasing(p), record=["policy"]).history["policy"]
        for p in (prices, changed)
    )
    assert (first[:8] == second[:8]).all() and (first[8] != second[8]).any()


def test_prices_at_the_limit_are_accepted():
    for fill in np.linspace(0, 1, 11):
        problem = Purchasing([[1] * 8, [5] * 8], fill=fill, fee=0)
        assert problem.bill(om.run(om.Uniform(), problem))[0, 0] == pytest.approx(40_000)


def test_arrows_are_the_chances_of_the_moves():
    mdp = om.instances.random_layered([1, 3, 2], seed=2)
    policy = np.random.default_rng(0).dirichlet([3, 3], 6)
    chances = np.zeros((7, 7))
    for walk in om.trajectories(mdp, policy):
        chances[walk.state, walk.next_state] += walk.probability
    (mark,) = om.layered_panel(mdp, policy, values=np.arange(6), label="v").marks
    drawn = np.zeros((7, 7))
    for x, y, weight in mark["edges"]:
        drawn[x, y] = weight
    assert drawn == pytest.approx(np.where(chances >= 1e-3, chances, 0), abs=1e-8)
    assert mark["x"] == [0, 1, 1, 1, 2, 2, 3] and mark["values"] == [0, 1, 2, 3, 4, 5, None]
    assert mark["y"] == [0, 1, 0, -1, 0.5, -0.5, 0]
    assert om.layered_panel(mdp, centred=False).marks[0]["y"] == [0, 0, -1, -2, 0, -1, 0]


def test_the_corridors_pay_alike_and_the_tree_pays_nothing():
    mdp, coins = episodic_lower_bound(10, L=4, n_actions=3, depth=1)
    rewards = coins.sample()
    assert not rewards[:, 0].any() and not rewards[9].any() and rewards[:9].any((1, 2)).all()
    assert all((rewards[:, layer] == rewards[:, 1:4]).all() for layer in mdp.layers[1:])


def test_a_state_is_not_told_that_its_values_are_independent_and_alike():
    class Curious(om.Hedge):
        def start(self, task):
            super().start(task)
            self.told = task.stochastic

    problem = om.Episodic(om.instances.fork(), om.instances.fork_rewards(3))
    copies = om.run(om.PerState(Curious()), problem).learner.experts
    assert [copy.learner.told for copy in copies] == [False] * 3


FORK = om.instances.fork()
PLAYED = om.run(om.Uniform(), om.Episodic(FORK, om.instances.fork_rewards(2)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Purchasing([[1, 1], [1, 5.5]]), r"prices\[1, 1\] is 5.5, but limit"),
        (lambda: Purchasing([[1, 0], [1, 1]]), r"prices\[0, 1\] is 0.0"),
        (lambda: Purchasing([[1, 1], [np.nan, 1]]), r"prices\[1, 0\] is nan"),
        (lambda: Purchasing([[1, 1]]), "two years"),
        (lambda: Purchasing([1, 2, 3]), r"prices\[year, month\]"),
        (lambda: Purchasing([[1], [1]], fill=2), "fill is 2"),
        (lambda: Purchasing([[1], [1]]).bill(PLAYED), "of this problem"),
        (lambda: episodic_lower_bound(10, L=2, depth=2), "depth is 2"),
        (lambda: episodic_lower_bound(10, n_actions=1), "n_actions is 1"),
        (lambda: episodic_lower_bound(1), "T is 1"),
        (lambda: episodic_lower_bound(100, L=30, depth=25), "lower depth"),
        (lambda: om.layered_panel(FORK, values=[1, 2]), r"values has shape \(2,\)"),
        (lambda: om.layered_panel(FORK, names=["a"]), "names has shape"),
        (lambda: om.layered_panel(om.instances.fork(200)), "n_states is 399"),
        (lambda: om.regret_by_state(PLAYED), "record="),
        (lambda: om.regret_by_state(om.run(om.Hedge(), om.Experts([[0, 1]]))), "Episodic"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
