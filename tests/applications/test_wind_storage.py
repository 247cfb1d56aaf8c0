"""The wind farm's books against a simulation in MW, and the chapter's two results."""

import itertools

import numpy as np
import pandas as pd
import pytest

import omdp_lib as om
from omdp_lib.applications import WindStorage
from omdp_lib.data.series import Series

RECORD = ["state", "action"]
TERMS = dict(unit="MW", minutes=60, capacity=50, tolerance=3, energy=12, power=4, efficiency=0.81)
MONEY = dict(penalty=30, price=45, wear=1.5)


def gusts(rows, seed=0):
    return np.random.default_rng(seed).uniform(10, 30, (rows, 2))


def farm_of(data, availability=1.0):
    return WindStorage(data, availability=availability, **TERMS, **MONEY)


def simulate(data, commands, obeyed=None, daily=False):
    """Return the MWh outside, the MWh lost and the cost, hour by hour under TERMS and MONEY."""
    charge, outside, lost, moved = 4, 0, 0, 0
    for hour, ((wind, schedule), command) in enumerate(zip(data, commands, strict=True)):
        charge, sold = 4 if daily and hour % 24 == 0 else charge, wind
        if obeyed is None or obeyed[hour]:
            if command == 2 and charge < 12:
                charge, sold, lost, moved = charge + 4, wind - 4 / 0.9, lost + 4 / 9, moved + 4
            elif command == 0 and charge > 0:
                charge, sold, lost, moved = charge - 4, wind + 3.6, lost + 0.4, moved + 4
        outside += max(sold - schedule - 3, schedule - 3 - sold, 0)
    return np.array([outside, lost, 30 * outside + 45 * lost + 1.5 * moved])


def books(account, run=0):
    return np.array([account.outside[run], account.lost[run], account.cost[run]])


@pytest.mark.parametrize("layers", [None, 1, 6, 24])
def test_account_and_rewards_match_a_simulation(layers):
    farm = farm_of(data := gusts(72))
    problem = (
        farm.continuing("full")
        if layers is None
        else farm.episodic("full", "unknown", layers=layers)
    )
    result = om.run(om.Uniform(), problem, runs=3, record=[*RECORD, "reward"])
    account, block = farm.account(result), 24 // (layers or 24)
    for run in range(3):
        commands = result.history["action"][..., run].ravel().repeat(block)
        truth = simulate(data, commands, daily=layers is not None)
        assert books(account, run) == pytest.approx(truth)
        saving = simulate(data, [1] * 72)[2] - truth[2]
        assert account.saving[-1, run] == pytest.approx(saving)
        earned = (result.history["reward"][..., run] - 0.5).sum()
        assert earned * block * farm.stake == pytest.approx(saving)
    assert account.days[-1] == 3


def test_an_unreliable_battery_is_averaged_over_all_its_failures():
    farm = farm_of(data := gusts(9), availability=0.7)
    errors = data[:-1, 0] - data[:-1, 1]
    commands = [1, *(2 if e > 2 else 0 if e < -2 else 1 for e in errors)]
    truth = sum(
        np.where(obeyed, 0.7, 0.3).prod() * simulate(data, commands, obeyed)
        for obeyed in itertools.product([False, True], repeat=9)
    )
    rule = om.run(om.Uniform(), farm.experts("full", triggers=[2]), record=["action"])
    assert books(farm.account(rule)) == pytest.approx(truth)
    for result in (rule, om.run(farm.greedy(trigger=2), farm.continuing("full"))):
        saving = (result.reward[-1, 0] - 4.5) * farm.stake
        assert saving == pytest.approx(simulate(data, [1] * 9)[2] - truth[2])


def test_blocks_of_an_unreliable_battery_agree_with_single_periods():
    farm = farm_of(gusts(48), availability=0.4)
    totals = []
    for layers in (2, 24):
        problem = farm.episodic("full", "unknown", layers=layers)
        morning = problem.mdp.layers[layers // 2].start
        plan = np.eye(3)[np.where(np.arange(problem.mdp.n_states) < morning, 2, 0)]
        earned = om.run(om.Fixed(plan), problem).reward[-1, 0] - layers
        totals.append(earned * 24 / layers)
    assert totals[0] == pytest.approx(totals[1])


def test_greedy_repeats_the_cheapest_command_of_the_period_before():
    farm = farm_of(data := gusts(60))
    actions = om.run(farm.greedy(), farm.continuing("full"), record=RECORD).history["action"][:, 0]
    cheapest = [min(range(3), key=lambda a: simulate([row], [a])[2]) for row in data[:-1]]
    assert actions.tolist() == [1, *cheapest]


@pytest.mark.parametrize("seed", range(4))
def test_the_short_list_of_policies_loses_nothing(seed):
    farm = WindStorage(gusts(40, seed), **TERMS, availability=0.6, price=0, wear=0)
    short = farm.continuing("full")
    whole = om.Continuing(short.mdp, short.adversary)
    assert om.run(om.Uniform(), short).regret == pytest.approx(om.run(om.Uniform(), whole).regret)


@pytest.mark.parametrize(
    "game",
    [
        lambda farm: (farm.greedy(), farm.continuing("full")),
        lambda farm: (farm.greedy(trigger=4), farm.episodic("full", "unknown", layers=12)),
        lambda farm: (om.MDPE(scale=100), farm.continuing("full", reset=0.1)),
        lambda farm: (om.FPOP(scale=100), farm.episodic("full", "unknown", layers=6)),
        lambda farm: (om.Hedge(), farm.experts("full", triggers=[0, 5, 10])),
    ],
)
def test_the_future_does_not_change_past_decisions(game):
    data = gusts(96)
    other = np.vstack([data[:48], np.tile([50, 0], (48, 1))])
    first, second = (
        om.run(*game(farm_of(each, 0.9)), record=["policy"]).history["policy"]
        for each in (data, other)
    )
    half = len(first) // 2
    assert np.array_equal(first[:half], second[:half])
    assert np.array_equal(first[half, 0], second[half, 0])
    assert not np.array_equal(first, second)


@pytest.mark.parametrize("seed", range(5))
def test_saving_is_at_most_the_penalty_times_the_travel_of_the_mean_level(seed):
    farm, rng = farm_of(gusts(50, seed), 0.8), np.random.default_rng(seed)
    problem = farm.continuing("full")
    nu, levels = np.eye(4)[1], 4 * np.arange(4)
    for rewards in problem.adversary.sample():
        omega = nu[:, None] * rng.dirichlet([0.3] * 3, 4)
        before, nu = nu, np.einsum("xa,xay->y", omega, problem.mdp.P)
        saving = farm.stake * (omega * (rewards - 0.5)).sum()
        assert saving <= 30 * abs((nu - before) @ levels) + 1e-9


@pytest.mark.parametrize("availability", [0.6, 1])
def test_the_switching_cost_covers_the_real_battery(availability):
    farm = farm_of(gusts(30), availability)
    problem = farm.experts("full", triggers=[0, 6, 12, 50])
    result = om.run(om.ShrinkingDartboard(eta=0.3), problem, 200, record=["action"])
    shadows = problem.adversary.sample()[np.arange(30)[:, None], result.history["action"]]
    gap = np.abs(farm.account(result).saving[-1] / farm.stake - (shadows - 0.5).sum(0))
    assert gap.max() > 0.1
    assert (gap <= problem.switching_cost * result.switches[-1] + 1e-9).all()


def test_only_the_reset_makes_the_battery_mix():
    farm = WindStorage(gusts(4) / 50)
    assert (farm.assumptions()["kappa"], farm.assumptions()["alpha"]) == (1, 0)
    assert farm.assumptions(reset=0.2)["kappa"] == pytest.approx(0.8)


def test_a_saved_file_gives_the_result_of_its_array(tmp_path):
    data, path = gusts(5).round(2), tmp_path / "farm.csv"
    rows = [f"2024-03-01 0{k}:00;{s};{w}".replace(".", ",") for k, (w, s) in enumerate(data)]
    path.write_text("\n".join(["Time;Plan;Meter", *rows[::-1]]), encoding="utf-8-sig")
    farm = WindStorage(path, ["Meter", "Plan"], **TERMS)
    assert farm.error == pytest.approx(farm_of(data).error)


def dated(values, minutes):
    dates = np.datetime64("2024-03-01T00:00") + np.array(minutes, "timedelta64[m]")
    return Series(np.array(values), ("Output", "Schedule"), dates, ("share", "share"), "")


CALM = np.zeros((96, 2))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: WindStorage(dated([[0, 0], [7, 0]], [0, 15])), "'Output' is 7 on .*00:15.*unit="),
        (lambda: WindStorage([[0, 101]], unit="MW"), "raise capacity="),
        (lambda: WindStorage(om.data.wind(), unit="MW"), "pass unit='share'"),
        (lambda: WindStorage(dated([[0, 0], [0, np.nan]], [0, 15])), "'Schedule' is nan on"),
        (lambda: WindStorage(dated([[0, 0]] * 3, [0, 15, 90])), "01:30 comes 75 minutes"),
        (
            lambda: WindStorage(pd.DataFrame({"Output (MWh)": [1], "Schedule": [1]}), unit="MW"),
            "in MWh",
        ),
        (lambda: WindStorage(CALM + 0.4, unit="MW"), "never exceeds 0.4.*unit='share'"),
        (
            lambda: WindStorage(
                pd.DataFrame(0, ["0:00", "1:00"], ["a", "b"]), ["a", "b"], unit="MW"
            ),
            "comes 60 minutes",
        ),
        (lambda: WindStorage(np.zeros((4, 3))), "which is which"),
        (lambda: WindStorage(np.zeros((10**6 + 1, 2))), "limit is 1,000,000"),
        (lambda: WindStorage(CALM, energy=9), "energy is 9"),
        (lambda: WindStorage(CALM, energy=1e9), "1 to 100 whole times"),
        (lambda: WindStorage(CALM, efficiency=88), "efficiency is 88"),
        (lambda: WindStorage(CALM).episodic("full", "unknown", layers=7), "layers is 7"),
        (lambda: WindStorage(CALM[1:]).episodic("full", "unknown"), "multiple of 96"),
        (lambda: WindStorage(CALM).continuing("full", reset=2), "reset is 2"),
        (lambda: WindStorage(CALM).experts("full", triggers=[1, -1]), r"triggers\[1\]"),
        (lambda: WindStorage(CALM).greedy(delay=0), "delay is 0"),
        (
            lambda: om.run(WindStorage(CALM).greedy(), WindStorage(CALM[:48]).continuing("full")),
            "same",
        ),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_account_refuses_a_result_that_it_cannot_read():
    farm = WindStorage(CALM)
    result = om.run(farm.no_storage(), farm.continuing("full"))
    with pytest.raises(ValueError, match="record="):
        farm.account(result)
    with pytest.raises(ValueError, match="not from a problem"):
        WindStorage(CALM).account(result)


def test_greedy_gives_the_same_commands_round_by_round():
    farm = farm_of(gusts(48))
    in_blocks, in_rounds = (
        om.run(farm.greedy(), farm.continuing(feedback=feedback), record=RECORD).history["action"]
        for feedback in ("full", "bandit")
    )
    assert len(np.unique(in_blocks)) == 3
    np.testing.assert_array_equal(in_rounds, in_blocks)
