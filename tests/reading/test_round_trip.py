"""Random tables come back exactly, and long files are held to the same rules as short ones."""

import csv

import numpy as np
import pandas as pd
import pytest

import omdp_lib as om

STYLES = ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y %I:%M %p", "%d-%b-%y", "%Y%m%d", "%B %d, %Y"]


@pytest.mark.parametrize("seed", range(60))
def test_a_table_saved_in_a_random_way_comes_back(tmp_path, seed):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    days = pd.date_range("2019-12-20", periods=pick(20, 400), unit="us")
    values = rng.normal(size=(len(days), pick(1, 3))) * 10.0 ** rng.integers(0, 7)
    values = values.round(pick(2, 4, 9))
    values[rng.random(values.shape) < 0.1] = np.nan
    names = ["Zürich", "t °C", "€"][: values.shape[1]]
    marks = str.maketrans(",.", pick(",.", ".,", "\xa0,", "'."))
    grouping, gap, style = pick("", "", ","), pick("", "N/A", "-"), pick(*STYLES)
    rows = [
        [
            f"{day:{style}}",
            *(gap if np.isnan(x) else f"{x:{grouping}}".translate(marks) for x in xs),
        ]
        for day, xs in zip(days, values, strict=True)
    ][:: pick(1, -1)]
    title = pick([], [["Report of 2024"], []], [["Site", "North"], ["Height", "80"], []])
    footer = pick([], [], [[], ["Source: a survey"]], [["Total", *"1" * len(names)]])
    path = tmp_path / "table.csv"
    encoding = pick("utf-8", "utf-8-sig", "cp1252", "utf-16")
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(
            file,
            delimiter=pick(",", ";", "\t"),
            lineterminator=pick("\n", "\r\n", "\r"),
            quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
        ).writerows([*title, ["Date", *names], *rows, *footer])
    frame = om.read_series(path, encoding=encoding if encoding == "cp1252" else None)
    assert list(frame.columns) == names
    np.testing.assert_array_equal(frame.index, days)
    np.testing.assert_array_equal(frame, values)


def long_file(tmp_path, late, first):
    starts = {"dates": pd.date_range("2020-01-01", periods=500).date, "numbers": range(500)}
    lines = [f"{start};1,5;2" for start in starts.get(first, ["site"] * 500)]
    lines[400] = late.format(lines[400].split(";")[0])
    path = tmp_path / "long.csv"
    path.write_text("\n".join(["k;x;y", *lines]))
    return path


@pytest.mark.parametrize("first", ["dates", "numbers", "words"])
@pytest.mark.parametrize("late", ["{};1,5", "{};1;5;2", "{};1.5;2", "{};inf;2", "{};True;2"])
def test_a_flaw_deep_in_a_long_file_is_found(tmp_path, late, first):
    with pytest.raises(ValueError, match="line 402"):
        om.read_series(long_file(tmp_path, late, first))


@pytest.mark.parametrize("first", ["dates", "numbers", "words"])
@pytest.mark.parametrize(
    ("late", "extra"), [("{};1.234;2", 1234), ("", 0), (";;", 0), ("Total;9;9", 0)]
)
def test_an_oddity_deep_in_a_long_file_is_understood(tmp_path, late, extra, first):
    x = om.read_series(long_file(tmp_path, late, first), empty_rows="skip")["x"]
    assert (len(x), x.sum()) == (499 + bool(extra), 499 * 1.5 + extra)


def test_a_long_file_keeps_every_bit(tmp_path):
    values = np.random.default_rng(0).lognormal(0, 20, size=(1000, 2))
    np.savetxt(tmp_path / "table.csv", values, delimiter=",", header="a,b", footer="The end")
    np.testing.assert_array_equal(om.read_series(tmp_path / "table.csv", ["a", "b"]), values)
