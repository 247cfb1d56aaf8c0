from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest

import omdp_lib as om
from omdp_lib.applications import Routing, simulated_traffic

ABILENE = om.data.abilene()
LIGHT = [ABILENE.km / 200]
TRIANGLE = om.data.Network([("A", "B", 1), ("B", "C", 1), ("A", "C", 3)])
SMALL = {"network": TRIANGLE, "source": "A", "drain": "C"}


def play(model, learner, feedback="full", transitions="known", runs=1):
    problem = model.episodic(feedback, transitions)
    return om.run(learner, problem, runs, record=["state", "policy", "reward"])


def all_routes(network, path, drain, hops):
    if path[-1] == drain:
        return [path]
    pairs = [name.split(" - ") for name in network.names]
    ahead = [b for a, b in pairs + [p[::-1] for p in pairs] if a == path[-1] and hops]
    allowed = [node for node in ahead if node not in (path[0], *path[-2:])]
    return [r for node in allowed for r in all_routes(network, [*path, node], drain, hops - 1)]


def send(route, delays, down, t, timeout):
    """Follow one packet by the names of the cities: its delay, its fate and its charge."""
    clock, lost, charge = 0.0, False, 0.0
    for a, b in pairwise(route):
        ms = delays[f"{a} - {b}" if f"{a} - {b}" in delays.names else f"{b} - {a}"][t]
        clock += 0 if lost else ms
        lost |= down[b][t] == 1
        charge += timeout if down[b][t] else ms
    return clock, lost, charge


def test_the_accounts_match_a_packet_followed_by_hand():
    delays, down = simulated_traffic(ABILENE, 60, {"Denver": 0.3, "Atlanta": 0.4}, spell=3)
    model = Routing(delays, down=down, hops=8, timeout=80)
    result = play(model, om.Uniform(), runs=3)
    packets, legal = model.account(result), all_routes(ABILENE, ["Seattle"], "New York", 8)
    assert 0 < packets.loss_rate < 1
    for t, run in np.ndindex(60, 3):
        names = [model.states[x] for x in result.history["state"][t, :, run]]
        route = [name.split(" > ")[-1] for name in names if name != "delivered"]
        assert route in legal
        found = packets.delay[t, run], packets.lost[t, run], packets.charge[t, run]
        np.testing.assert_allclose(found, send(route, delays, down, t, 80))
    np.testing.assert_allclose(80 * (1 - result.history["reward"]).sum(1), packets.charge)


@pytest.mark.parametrize("seed", range(8))
def test_the_comparator_is_the_best_route_on_a_random_network(seed):
    rng = np.random.default_rng(seed)
    pairs = [(i, j) for i, j in combinations(range(7), 2) if j == i + 1 or rng.random() < 0.3]
    network = om.data.Network([(i, j, rng.uniform(100, 2000)) for i, j in pairs])
    delays, down = simulated_traffic(network, 8, {"2": 0.5, "4": 0.3}, spell=2, seed=seed)
    model = Routing(delays, network=network, source="0", drain="6", down=down, hops=6, stray=0)
    routes = all_routes(network, ["0"], "6", 6)
    assert model.assumptions()["routes"] == len(routes)

    def charge(route):
        return np.mean([send(route, delays, down, t, 50)[2] for t in range(8)])

    best, static = min(map(charge, routes)), charge(network.shortest_path("0", "6"))
    assert model.account(play(model, model.best_in_hindsight())).charge.mean() == pytest.approx(
        best
    )
    packets = model.account(play(model, model.shortest_path()))
    assert (packets.charge.mean(), packets.regret_per_packet) == pytest.approx(
        (static, static - best)
    )


@pytest.mark.parametrize("stray", [0, 0.1, 1])
def test_alpha_is_the_chance_of_straying_at_three_forks(stray):
    assert Routing(LIGHT, stray=stray).assumptions()["episodic_alpha"] == pytest.approx(
        (stray / 2) ** 3
    )


@pytest.mark.parametrize(
    ("learner", "setting"),
    [
        (lambda model: model.shortest_path(), ()),
        (lambda model: model.link_state(every=5), ()),
        (lambda model: om.OREPS(), ()),
        (lambda model: om.OREPS(), ("bandit",)),
        (lambda model: om.FPOP(scale=10), ("full", "unknown")),
    ],
)
def test_the_future_does_not_change_past_decisions(learner, setting):
    delays, down = (table.values for table in simulated_traffic(ABILENE, 40))
    later, broken = delays.copy(), down.copy()
    later[24:], broken[24:, ABILENE.nodes.index("Denver")] = 45, 1
    models = Routing(delays, down=down), Routing(later, down=broken)
    one, other = (play(model, learner(model), *setting).history for model in models)
    np.testing.assert_allclose(one["policy"][:25], other["policy"][:25], atol=1e-8)
    assert (one["state"][:25] == other["state"][:25]).all()
    assert (one["reward"][24:] != other["reward"][24:]).any()


@pytest.mark.parametrize("interval", [1, 7, 1024, 1500])
def test_link_state_takes_the_route_that_was_quicker_in_the_last_interval(interval):
    delays = np.random.default_rng(0).random((2100, 3)) * (1, 1, 2)
    model = Routing(delays, stray=0, **SMALL)
    routes = np.column_stack([delays[:, 0] + delays[:, 1], delays[:, 2]])
    chosen = [0] + [routes[t : t + interval].sum(0).argmin() for t in range(0, 2100, interval)]
    expected = routes[np.arange(2100), np.repeat(chosen, interval)[:2100]]
    packets = model.account(play(model, model.link_state(every=interval), runs=2))
    np.testing.assert_allclose(packets.delay[:, 1], expected)


def test_a_map_carries_the_traffic_of_its_policy():
    model = Routing(LIGHT, stray=0)
    edges = model.map(model.shortest_path()).marks[-1]["edges"]
    drawn = {(ABILENE.nodes[u], ABILENE.nodes[v]): share for u, v, share in edges}
    assert drawn == dict.fromkeys(pairwise(ABILENE.shortest_path("Seattle", "New York")), 1)


def test_simulated_traffic_has_the_stated_means_and_extends_its_past():
    options = {"downtime": {"B": 0.3}, "spell": 4, "load": 0.6, "period": 100}
    delays, down = simulated_traffic(TRIANGLE, 50_000, **options)
    u = 0.4 + 0.2 * np.sin(np.linspace(0, 2 * np.pi, 100, endpoint=False))
    waits = delays.values - TRIANGLE.km / 200
    np.testing.assert_allclose(waits.mean(0), np.mean(u / (1 - u)), rtol=0.03)
    np.testing.assert_allclose(down.values.mean(0), [0, 0.3, 0], atol=0.025)
    assert np.corrcoef(down["B"][1:], down["B"][:-1])[0, 1] == pytest.approx(0.75, abs=0.02)
    for short, long in zip(simulated_traffic(TRIANGLE, 9, **options), (delays, down), strict=True):
        np.testing.assert_allclose(short.values, long.values[:9])


@pytest.mark.parametrize(
    ("delays", "columns"),
    [
        ([[1, 2, 9]], None),
        (pd.DataFrame([[1, 2, 9]]), None),
        (pd.DataFrame({"C-A": [9], "spare": [np.nan], "B \u2013 C (ms)": [2], "A - B": [1]}), None),
        (pd.DataFrame({"B > A": [7], "A->B": [1], "B-C": [2], "C>B": [8], "A-C": [9]}), None),
        (pd.DataFrame({"z": [9], "y": [2], "x": [1]}), ["x", "y", "z"]),
    ],
)
def test_columns_find_their_links(delays, columns):
    model = Routing(delays, columns, unit="ms", stray=0, **SMALL)
    assert model.account(play(model, model.shortest_path())).mean_delay == 3


def test_a_link_may_be_slower_in_one_direction():
    delays = pd.DataFrame({"A > B": [1], "B > A": [7], "B - C": [2], "A - C": [9]})
    model = Routing(delays, unit="ms", network=TRIANGLE, source="C", drain="A", stray=0)
    assert model.account(play(model, model.shortest_path())).mean_delay == 9


def test_delays_and_failures_come_from_files(tmp_path):
    delays, down = tmp_path / "delays.csv", tmp_path / "down.csv"
    delays.write_text("Date;A - C;A - B;B - C\n14.05.2024;9,5;1,5;2,25\n13.05.2024;9,5;1,0;2,0\n")
    down.write_text("Date,B\n2024-05-13,1\n2024-05-14,0\n")
    model = Routing(delays, unit="ms", down=down, stray=0, **SMALL)
    packets = model.account(play(model, model.shortest_path()))
    assert (packets.lost[:, 0].tolist(), packets.mean_delay) == ([True, False], 3.75)


@pytest.mark.parametrize(
    "text",
    [
        "A,B,1.5\nB,Köln,2\nA,Köln,1200\n",
        "Links\n\nVon;Nach;km\nA;B;1,5\n\nB;Köln;2\nA;Köln;1.200\n",
        "# links\nA B 1.5\nB Köln 2\nA Köln 1200",
        None,
    ],
)
def test_a_network_comes_from_a_file(tmp_path, text):
    links, path = [("A", "B", 1.5), ("B", "Köln", 2), ("A", "Köln", 1200)], tmp_path / "net.xlsx"
    if text is None:
        pd.DataFrame(links, columns=["From", "To", "km"]).to_excel(path, index=False, startcol=1)
    else:
        (path := path.with_suffix(".csv")).write_text(text, encoding="utf-8")
    for given in (path, links, pd.DataFrame(links)):
        delays, _ = simulated_traffic(given, 2)
        network = Routing(delays, network=given, source="A", drain="Köln").network
        assert (network.nodes, network.km.tolist()) == (("A", "B", "Köln"), [1.5, 2, 1200])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("From,To,km\nA,B,1\nB,C,\n", "line 3"),
        ("From,To,km\nA,B,N/A\nB,C,1\nA,C,1\n", "line 2"),
        ("A,B,N/A\nB,C,1\nA,C,1\n", "line 1"),
        ("A,B,\nB,C,1\nA,C,1\n", "line 1"),
        ("A,B,1\nB,C,0\n", "line 2.*positive"),
        ("A;B;1,200\nB;C;3\n", "line 1.*decimals or thousands"),
        ("From,To,km\n", "no numbers"),
    ],
)
def test_a_flawed_file_of_links_is_refused_by_line(tmp_path, text, message):
    (tmp_path / "net.csv").write_text(text)
    with pytest.raises(ValueError, match=f"^network: .*net.csv: .*{message}"):
        simulated_traffic(tmp_path / "net.csv", 2)


def test_failures_find_nodes_whose_names_are_numbers():
    network = om.data.Network([(0, 2, 1), (2, 3, 1), (0, 1, 5), (1, 3, 5)])
    down = pd.DataFrame({0: [0, 0], 1: [1, 0], 2: [0, 1], 3: [0, 0]})
    model = Routing(np.ones((2, 4)), network=network, source="0", drain="3", down=down, stray=0)
    assert model.account(play(model, model.shortest_path())).lost[:, 0].tolist() == [False, True]


DAYS = pd.date_range("2024-05-01", periods=2)
TABLE = pd.DataFrame(1.0, DAYS, TRIANGLE.names)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data": TABLE.assign(**{"B - C": [1, 60]})}, "'B - C' is 60 ms on 2024-05-02.*timeout"),
        ({"data": TABLE.assign(**{"B - C": [1, np.nan]})}, "'B - C'.*2024-05-02.*gap"),
        ({"data": -TABLE}, "at least 0"),
        ({"data": TABLE.iloc[:, :2]}, "no column 'A - C'"),
        ({"data": TABLE.assign(**{"B - A": 2})}, "for one link"),
        ({"data": [[1, 2]]}, "needs 3"),
        ({"down": [[0, 0, 0]]}, "down has 1 rows"),
        ({"down": pd.DataFrame({"B": [0, 0.5]})}, "0 or 1"),
        ({"down": pd.DataFrame({"D": [0, 1]})}, "column of down is 'D'"),
        ({"down": pd.DataFrame({"B": 0}, DAYS + pd.Timedelta(days=1))}, "where data has"),
        ({"source": "C"}, "must differ"),
        ({"drain": "D"}, "drain is 'D'"),
        ({"stray": 2}, "stray is 2"),
        ({"network": 7}, "network: links is 7"),
        ({"data": TABLE.add_suffix(" (s)"), "columns": TABLE.columns + " (s)"}, "is in s: pass"),
        ({"network": om.data.Network([("A", "B", 1), ("C", "D", 1)])}, "no path"),
        ({"network": om.data.Network([("A", "B", 1), ("B", "C", 1)]), "hops": 1}, "more links"),
        (
            {
                "network": om.data.Network([(*p, 1) for p in combinations("ABCDEFGHIJKLMNOP", 2)]),
                "hops": 64,
            },
            "hops is 64.*lower it",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(changes, message):
    with pytest.raises(ValueError, match=message):
        Routing(**{"data": TABLE, "unit": "ms", **SMALL, **changes})


def test_an_account_needs_this_models_routes_and_never_gives_nan():
    model = Routing(TABLE, unit="ms", down=[[1, 0, 0]] * 2, **SMALL)
    with pytest.raises(ValueError, match="record="):
        model.account(om.run(om.Uniform(), model.episodic("full")))
    with pytest.raises(ValueError, match="this Routing"):
        model.account(play(Routing(TABLE, unit="ms", **SMALL), om.Uniform()))
    with pytest.raises(ValueError, match="every packet was lost"):
        model.account(play(model, om.Uniform())).percentile(50)


def test_link_state_finds_the_best_route_when_later_hops_have_choices():
    delays = np.tile(np.random.default_rng(1).uniform(1, 10, len(ABILENE.km)), (2, 1))
    model = Routing(delays, stray=0)
    rule, best = (
        model.account(play(model, one))
        for one in (model.link_state(every=1), model.best_in_hindsight())
    )
    np.testing.assert_allclose(rule.delay[1], best.delay[1])
