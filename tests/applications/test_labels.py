"""A table's labels are honoured or refused, and what they leave open is asked for."""

import numpy as np
import pandas as pd
import pytest

import omdp_lib as om
from omdp_lib.applications import HybridCar, Inventory, Portfolio, Routing, WindStorage, as_series

SPEED = om.data.drive_cycle("wltc")["speed"]
PRICES = pd.DataFrame({"A": [100, 101, 103, 102.0], "B": [20, 19, 21, 22.0]})
TRIANGLE = dict(network=[("A", "B", 1), ("B", "C", 1), ("A", "C", 3)], source="A", drain="C")
DELAYS = pd.DataFrame({"A - B (s)": [0.001], "B - C (ms)": [2], "A - C [µs]": [9000]})


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return saved


def test_the_farm_takes_its_columns_by_name_or_asks(saved):
    path = saved("forecasts,actuals\n0.3,0.5\n0.2,0.1\n")
    with pytest.raises(ValueError, match=r"WindStorage\(data, columns=\[<output>, <schedule>\]\)"):
        WindStorage(path)
    with pytest.raises(ValueError, match=r"WindStorage\(\.\.\., unit='share' or unit='MW'\)"):
        WindStorage(path, ["actuals", "forecasts"])
    assert WindStorage(path, ["actuals", "forecasts"], unit="share").error == pytest.approx(
        [20, -10]
    )
    path = saved("Schedule,Output\nMW,MW\n30,50\n20,10\n")
    assert WindStorage(path).error == pytest.approx([20, -10])


def test_the_shop_takes_its_columns_by_name_or_asks():
    frame = pd.DataFrame({"Week": [1, 2], "Selling": [130, 140], "Purchase": [80, 90]})
    assert Inventory(frame, max_price=150).prices["Purchase"].tolist() == [80, 90]
    assert Inventory(frame[["Week", "Purchase"]]).prices["Purchase"].tolist() == [80, 90]
    with pytest.raises(ValueError, match=r"columns=\[<purchase>, <selling>\]"):
        Inventory(frame.rename(columns={"Purchase": "Cost"}), max_price=150)
    with pytest.raises(ValueError, match=r"\['EUR', 'USD'\].*one unit"):
        Inventory(
            frame.set_axis(["Week", "Selling (EUR)", "Purchase (USD)"], axis=1), max_price=150
        )


@pytest.mark.parametrize("head", ["Time,Speed\ns,mph", "Time [s],Speed [mph]", "t,v\n(s),(MPH)"])
def test_a_unit_in_any_header_row_drives_the_whole_cycle(saved, head):
    path = saved("\n".join([head, *(f"{t},{v / 1.609344}" for t, v in enumerate(SPEED))]))
    frame = om.read_series(path).ffill()
    for data in (path, frame):
        assert HybridCar(data).km.sum() == pytest.approx(23.266, abs=0.001)


@pytest.mark.parametrize("heading", ["Speed", "Speed (furlongs)"])
def test_a_speed_with_no_known_unit_is_asked_about(heading):
    with pytest.raises(ValueError, match=r"HybridCar\(\.\.\., unit='km/h' or"):
        HybridCar(pd.DataFrame({heading: SPEED}))


def test_whatever_tells_the_time_is_checked(saved):
    log = pd.DataFrame({"Speed (km/h)": SPEED})
    with pytest.raises(ValueError, match="row 7 comes 2 s after"):
        HybridCar(log.drop(7))
    assert HybridCar(log[100:]).km.sum() == pytest.approx(HybridCar(SPEED[100:]).km.sum())
    ticks = log.assign(ticks=500 * np.arange(len(log)))
    assert HybridCar(ticks, "Speed (km/h)", interval=2).km.sum() == pytest.approx(46.53, abs=0.01)
    with pytest.raises(ValueError, match=r"by 'GPS \(ms\)'.* comes 0\.5 s after"):
        HybridCar(ticks.rename(columns={"ticks": "GPS (ms)"}), "Speed (km/h)", interval=2)
    with pytest.raises(ValueError, match=r"by 'Time'.* comes 5 s after"):
        HybridCar(om.read_series(saved("Time,v (mph)\n10:00:00,1\n10:00:05,2\n")))


@pytest.mark.parametrize(
    "text",
    [
        "Date,Open,High,Low,Close\n2024-01-02,5,6,4,5\n2024-01-03,5,6,4,5\n",
        "Ticker,AAA,AAA,BBB\nPrice,Close,Volume,Close\n2024-01-02,5,60,4\n2024-01-03,5,70,4\n",
    ],
)
def test_the_market_asks_which_columns_are_assets(saved, text):
    with pytest.raises(ValueError, match=r"Portfolio\(data, columns=\[\.\.\.\]\)"):
        Portfolio(saved(text))


def test_a_split_is_not_booked_as_a_loss():
    split = PRICES.assign(A=[99, 100, 50.2, 50.5])
    for data in (split, split.to_numpy()):
        with pytest.raises(ValueError, match=r"0\.502 in row 2.*split.*adjusted=True"):
            Portfolio(data, "all")
    assert Portfolio(split, "all", adjusted=True).buy_and_hold([1, 0]).final == pytest.approx(
        50.5 / 99
    )
    assert Portfolio(om.data.nyse().values).n_assets == 36


def test_fees_menus_and_weights_follow_their_labels():
    backwards = pd.Series({"B": 0.25, "A": 0.75})
    market = Portfolio(PRICES, "all", fee=backwards / 100, menu=backwards.to_frame().T)
    np.testing.assert_allclose([100 * market.fee, market.menu[0]], [[0.75, 0.25]] * 2)
    for account in (market.rebalanced(backwards), market.account(pd.DataFrame([backwards] * 3))):
        np.testing.assert_allclose(account.weights, [[0.75, 0.25]] * 3)
    with pytest.raises(ValueError, match=r"labels \['B', 'C'\], but the assets"):
        market.rebalanced(backwards.rename({"A": "C"}))


def test_a_demand_is_indexed_by_units():
    shares = pd.Series([1, 1, 3, 1]).value_counts(normalize=True)
    with pytest.raises(ValueError, match=r"index \['1', '3'\].*reindex"):
        Inventory([80], demand=shares)
    shop = Inventory([80], demand=shares.reindex(range(shares.index.max() + 1), fill_value=0))
    assert shop.demand.tolist() == [0, 0.75, 0, 0.25, 0]


def test_each_delay_is_read_in_its_own_unit():
    model = Routing(DELAYS, stray=0, down=pd.DataFrame({"B": [False]}), **TRIANGLE)
    result = om.run(model.shortest_path(), model.episodic("full"), record=["state"])
    assert model.account(result).mean_delay == pytest.approx(3)


def test_failures_written_as_words_are_not_passed_over(saved):
    with pytest.raises(ValueError, match="'B': 'TRUE' is not a number"):
        Routing(DELAYS, down=saved("A,B\n0,TRUE\n"), **TRIANGLE)


def test_the_lengths_of_links_are_found_by_their_heading():
    links = pd.DataFrame({"Length (km)": [7, 8], "from": [1, 2], "to": [2, 3]})
    assert om.data.Network(links).km.tolist() == [7, 8]
    with pytest.raises(ValueError, match="one headed km"):
        om.data.Network(links.rename(columns={"Length (km)": "miles"}))


def test_an_error_says_that_a_time_is_in_utc():
    index = pd.date_range("2023-08-10", periods=2, freq="h", tz="Europe/Berlin")
    with pytest.raises(ValueError, match="on 2023-08-09T22:00 UTC"):
        as_series(pd.Series([np.nan, 1], index))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Portfolio(PRICES[::-1], "all"), r"out of order: call \.sort_index"),
        (lambda: Portfolio(PRICES.assign(Day=[4, 3, 2, 1]), "all"), r"\['Day'\].*out of order"),
        (lambda: Portfolio(PRICES.assign(Day=list("MTWT")), "all"), "cannot be read as times"),
        (lambda: Portfolio(PRICES.assign(held=True), "all"), "'held' holds True and False"),
        (
            lambda: Portfolio(PRICES.assign(DAY=5, on=pd.date_range("2024", periods=4)), "all"),
            "'DAY'",
        ),
        (lambda: Inventory(pd.Series([True, True])), "True and False"),
        (lambda: Routing(DELAYS.set_axis(["A-B", "B-C", "A-C"], axis=1), **TRIANGLE), "unit='ms'"),
    ],
)
def test_labels_that_cannot_be_honoured_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
