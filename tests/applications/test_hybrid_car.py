import math

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.applications import HybridCar, Vehicle

WLTC, HILL = om.data.drive_cycle("wltc"), om.data.drive_cycle("hill")


def second(v, speeds, grades):
    """The kWh demanded and the kWh recovered in one second, from the change in energy."""
    s0, s1 = speeds[0] / 3.6, speeds[1] / 3.6
    metres, rise = (s0 + s1) / 2, (grades[0] + grades[1]) / 200
    joules = v.mass_kg * (s1**2 - s0**2) / 2 + 0.6 * v.drag_area * metres**3
    joules += v.mass_kg * 9.81 * metres * (rise + v.rolling) / math.hypot(1, rise)
    if joules > 0:
        return (v.accessories_kw + joules / 1000 / v.transmission) / 3600, 0
    taken = min(-joules / 1000 * v.regeneration, v.regeneration_kw)
    return v.accessories_kw / 3600, taken * v.conversion / 3600


def corrected_litres(car, log, states, actions):
    """Follow the tank and the battery through a recorded walk, second by second."""
    v, fuel_kwh, stored, ml = car.vehicle, 0, 0, 0
    for step, (x, a) in enumerate(zip(states, actions, strict=True)):
        engine, level = divmod(int(x), car.levels)
        ml += v.start_ml * (not engine and (a == 1 or level == 0))
        for i in range(step * car.per_step, min((step + 1) * car.per_step, len(log.values) - 1)):
            need, back = second(v, *log.values[i : i + 2].T)
            if engine or level == 0:
                room = level < car.levels - 1
                extra = room * v.charge_kw / 3600
                fuel_kwh += v.idle_kw / 3600 + (need + extra) / v.engine_efficiency
                stored += v.conversion * extra + room * back
            else:
                stored += back - need / v.conversion
    fuel_kwh -= stored / v.conversion / v.engine_efficiency
    return fuel_kwh / v.fuel_kwh_per_litre + ml / 1000


@pytest.mark.parametrize("log", [WLTC, HILL])
def test_rewards_are_the_litres_of_a_physical_simulation(log):
    car = HybridCar(log, step=70, mass_kg=1400, conversion=0.88, overhead_limit=5, reset=0.5)
    for problem in (car.episodic("bandit"), car.continuing("bandit")):
        result = om.run(om.Uniform(), problem, runs=3, record=["state", "action"])
        states, actions = (result.history[name].reshape(-1, 3) for name in ("state", "action"))
        if problem.setting == "episodic":
            states = np.where(states == 0, car.mdp.start, (states - 1) % 10)
        books = car.account(result)
        drawn = (books.litres - books.regret + car.stake * result.realised_regret)[-1]
        walks = zip(states.T, actions.T, strict=True)
        assert drawn == pytest.approx([corrected_litres(car, log, *walk) for walk in walks])


def test_a_cruise_by_hand():
    # At 20 m/s: 100.0 N of tyres and 120 N of air, so 4.4 kW, for 1/15 of an hour over 4.8 km.
    car = HybridCar(
        np.full(241, 72.0),
        mass_kg=1000 / 0.981,
        rolling=0.01,
        drag_area=0.5,
        transmission=1,
        accessories_kw=0,
        reset=0,
    )
    litres = 4.4 / 15 / 0.9**2 / 0.4 / 8.9
    motor = om.run(om.Fixed(np.eye(2)[[0] * 10]), car.continuing("bandit"))
    assert car.account(motor).per_100km == pytest.approx([100 * litres / 4.8])
    test = car.road_test([0] * 10)
    assert (test.burnt[0], test.litres[0]) == pytest.approx((0, litres))
    assert test.charge[-1, 0] == pytest.approx(0.5 - 4.4 / 15 / 0.9)


def test_repeating_the_data_is_driving_it_again():
    log = np.concatenate([[0], *[WLTC["speed"][1:]] * 3])
    once, thrice = HybridCar(WLTC), HybridCar(log)
    for short, long in [
        (once.continuing("bandit", T=37), thrice.continuing("bandit", T=37)),
        (once.episodic("bandit", T=3), thrice.episodic("bandit", layers=15)),
    ]:
        a, b = om.run(once.threshold(), short), om.run(thrice.threshold(), long)
        np.testing.assert_allclose(once.account(a).litres, thrice.account(b).litres)
        np.testing.assert_allclose(once.account(a).per_100km, thrice.account(b).per_100km)


def test_the_gauge_moves_at_the_nominal_rates_and_the_engine_obeys():
    car = HybridCar(WLTC, reset=0, levels=9, battery_kwh=2, drain_kw=9, engage=0.8)
    kwh, on = np.tile(np.linspace(0, 2, 9), 2), np.repeat([0.0, 1.0], 9)
    np.testing.assert_allclose(car.mdp.expect(kwh)[[4, 13], 0], [1 - 9 / 30, 1 + 5.4 / 30])
    np.testing.assert_allclose(car.mdp.expect(on)[[4, 13, 0]], [[0, 0.8], [0.2, 1], [0.2, 1]])


def test_resets_make_the_assumptions_hold():
    raw = HybridCar(WLTC, reset=0).assumptions(layers=15)
    assert (raw["kappa"], raw["alpha"], raw["episodic_alpha"]) == (1, 0, 0)
    car = HybridCar(WLTC, levels=3, reset=0.3)
    laws = [car.mdp.chain(list(bits)).stationary() for bits in np.ndindex((2,) * 6)]
    assert car.assumptions()["alpha"] == pytest.approx(np.min(laws))
    assert car.assumptions()["kappa"] <= 0.7 + 1e-12


def test_the_threshold_rule_has_hysteresis():
    asks = HybridCar(WLTC).threshold(low=0.25, high=0.75).policy[:, 1]
    assert asks.tolist() == [1, 1, 0, 0, 0, 1, 1, 1, 0, 0]


@pytest.mark.parametrize("seed", range(3))
def test_the_road_test_keeps_the_battery_in_range_and_accounts_for_all_energy(seed):
    car = HybridCar(WLTC, start_ml=0, battery_kwh=0.4)
    v, test = car.vehicle, car.road_test(np.random.default_rng(seed).dirichlet([1, 1], 10), 4, seed)
    assert test.charge.min() >= 0
    assert test.charge.max() <= 0.4
    kwh, back = car.demand[:, None] / 3600, car.recovered[:, None] / 3600
    before = np.vstack([np.full(4, 0.2), test.charge[:-1]])
    flow = np.where(test.running, 5.4 / 3600 * (before < 0.35), -kwh / 0.9) + back
    spilt = (before + flow - test.charge).sum(0)
    overhead = np.where(test.running, v.idle_litres, v.detour_litres * kwh).sum(0)
    assert test.litres == pytest.approx(car.base.sum() + overhead + v.charge_litres * spilt)


def test_the_road_test_follows_a_policy_for_a_trip_and_pays_for_starts():
    policy = np.zeros(141, int)
    policy[1:11] = 1
    free, paid = (HybridCar(WLTC, engage=1, battery_kwh=20, start_ml=ml) for ml in (0, 5))
    test = paid.road_test(policy)
    assert np.flatnonzero(test.running[:, 0]).tolist() == list(range(240, 360))
    assert test.burnt - free.road_test(policy).burnt == pytest.approx([0.005])


@pytest.mark.parametrize("learner", [om.OREPS(scale=10), om.MDPExp3(eta=0.05, gamma=0.1, delay=2)])
def test_the_future_does_not_change_past_decisions(learner):
    def decisions(later):
        car = HybridCar(np.concatenate([[0], *[WLTC["speed"][1:]] * 3, *[later[1:]] * 3]))
        episodic = isinstance(learner, om.OREPS)
        problem = car.episodic("bandit", layers=15) if episodic else car.continuing("bandit")
        return np.split(om.run(learner, problem, record=["policy"]).history["policy"], 2)

    (past, future), (same, other) = decisions(WLTC["speed"]), decisions(WLTC["speed"][::-1] / 2)
    np.testing.assert_array_equal(past, same)
    assert not np.allclose(future, other)


def test_units_files_and_frames_give_the_same_car(tmp_path):
    pd = pytest.importorskip("pandas")
    times = pd.date_range("2024-05-01 08:00", periods=301, freq="s", name="Time")
    frame = pd.DataFrame({"Slope": HILL["grade"], "Speed": HILL["speed"] / 1.609344}, times)
    frame.to_csv(tmp_path / "trip.csv", sep=";", decimal=",")
    for data in (frame, tmp_path / "trip.csv"):
        car = HybridCar(data, ["Speed", "Slope"], unit="mph", grade_unit="%")
        np.testing.assert_allclose(car.overhead, HybridCar(HILL).overhead)
    with pytest.raises(ValueError, match="columns="):
        HybridCar(frame)
    with pytest.raises(ValueError, match=r"08:00:08.* 2 s after the last"):
        HybridCar(frame.drop(times[7]), "Speed")


def test_a_grade_saved_with_a_percent_sign_is_not_taken_for_a_flat_road(tmp_path):
    path = tmp_path / "trip.csv"
    path.write_text("\n".join(["Speed (km/h),Grade", *(f"{s},{g}%" for s, g in HILL.values)]))
    with pytest.raises(ValueError, match=r"'Grade' never exceeds 0\.0.*grade_unit="):
        HybridCar(path)
    np.testing.assert_allclose(HybridCar(path, grade_unit="ratio").base, HybridCar(HILL).base)
    gentle = HybridCar([[50, 0.3]] * 2, grade_unit="%")
    assert gentle.demand == pytest.approx(HybridCar([[50, 0.003]] * 2, grade_unit="ratio").demand)


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("Speed (mph)\n0\n1\n", None, "is in mph: pass unit='mph'"),
        ("speed_mps\n0\n1\n", None, "pass unit='m/s'"),
        ("Time,Speed\ns,mph\n0,0\n1,1\n", None, "pass unit='mph'"),
        ("Time,v\nmin,km/h\n0,0\n1,1\n", None, "comes 60 s after"),
        ("Uhr,v\n0,0\n2,1\n4,0\n", "v", "by 'Uhr'.* comes 2 s after.*pass interval="),
        ("t,v\n2,0\n1,1\n0,0\n", None, "out of order in row 0"),
        ("v,Slope [deg]\n0,1\n1,2\n", ["v", "Slope [deg]"], "in degrees"),
        ("Time (s),v\n0,0\n1,1\n4,2\n", "v", "row 2 comes 3 s after"),
        ("time_ms,v\n0,0\n100,1\n200,2\n", "v", "comes 0.1 s after"),
        ("Time (s),v\n0,0\n,1\n2,2\n", "v", r"'Time \(s\)'.* gap.* row 1"),
        ("Time,v\n23:59:59,0\n00:00:00,1\n00:00:04,2\n", None, "'Time'.* row 2 comes 4 s"),
        ("Time,v,x\n08:00:00,0,1\n,1,y\n08:00:02,2,1\n", "v", "line 3.*unknown time of day"),
        ("Time (s),Grade\n0,0\n1,1\n", None, "which is which"),
        ("Time (s),Grade\n0,0\n1,1\n", ["Time (s)", "Grade"], "is a time"),
    ],
)
def test_a_log_is_held_to_its_headings_and_its_clock(tmp_path, text, columns, message):
    (tmp_path / "trip.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        HybridCar(tmp_path / "trip.csv", columns, unit="km/h")


def test_an_index_of_times_is_checked():
    pd = pytest.importorskip("pandas")
    for index in (pd.to_timedelta([0, 1, 5], unit="s"), pd.Index([0, 1, 5], name="time")):
        with pytest.raises(ValueError, match="row 2 comes 4 s"):
            HybridCar(pd.Series([0, 1, 2], index))


def test_a_finer_log_of_the_same_drive_costs_the_same():
    fine = np.interp(np.arange(3601) / 2, np.arange(1801), WLTC["speed"])
    np.testing.assert_allclose(HybridCar(fine, interval=0.5).base, HybridCar(WLTC).base, rtol=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: HybridCar([0, np.nan, 3]), "nan in row 1"),
        (lambda: HybridCar([0, -1, 3]), "-1 in row 1"),
        (lambda: HybridCar([0, 5, 90]), "jumps from 5 to 90 in row 2"),
        (lambda: HybridCar([[0, 0], [1, 70]]), "70 in row 1"),
        (lambda: HybridCar(np.zeros((9, 3))), "columns="),
        (lambda: HybridCar(WLTC, unit="mph"), "is in km/h"),
        (lambda: HybridCar(WLTC, overhead_limit=1), "in row 600.*overhead_limit is 1: raise"),
        (lambda: HybridCar(WLTC, step=2.5), "step / interval"),
        (lambda: HybridCar(WLTC, levels=10**6), "levels"),
        (lambda: Vehicle(conversion=90), "conversion is 90"),
        (lambda: HybridCar(WLTC).threshold(low=0.8, high=0.2), "high is 0.2"),
        (lambda: HybridCar(WLTC).episodic("bandit", layers=4), "must divide"),
        (lambda: HybridCar(WLTC, step=1800).episodic("bandit"), "a trip has 1 steps"),
        (lambda: HybridCar(WLTC).continuing("bandit", T=10**12), "T is"),
        (lambda: HybridCar(WLTC).road_test([0, 1]), "policy"),
        (
            lambda: HybridCar(WLTC).account(
                om.run(om.Uniform(), HybridCar(HILL).episodic("bandit"))
            ),
            "Car",
        ),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
