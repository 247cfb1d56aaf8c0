"""Whatever holds a table, a model sees the same rows, oldest first, or an error."""

import numpy as np
import pandas as pd
import pytest

from omdp_lib.applications import as_series
from omdp_lib.data.series import Series

DAYS = pd.date_range("2024-01-12", periods=3)
FRAME = pd.DataFrame({"a": [1.0, 2, 3], "b": [4.0, 5, 6]}, index=DAYS)
BARE = FRAME.reset_index(drop=True)
FORMS = {
    "clean": FRAME,
    "newest first": FRAME[::-1],
    "unsorted": FRAME.iloc[[1, 2, 0]],
    "with a zone": FRAME.tz_localize("Asia/Tokyo"),
    "periods": FRAME.to_period("D")[::-1],
    "nullable": FRAME.convert_dtypes(),
    "objects": FRAME.astype(object),
    "text column": FRAME.assign(ticker="X"),
    "date column": BARE.assign(when=DAYS)[::-1],
    "date objects": BARE.assign(when=DAYS.date)[::-1],
    "dates as text": BARE.assign(when=DAYS.strftime("%d/%m/%Y"))[::-1],
    "text index": FRAME.set_axis(DAYS.strftime("%Y-%m-%d"))[::-1],
    "two levels": FRAME.assign(site="X").set_index("site", append=True)[::-1],
    "series": Series(FRAME.to_numpy()[::-1], ("a", "b"), DAYS.to_numpy()[::-1], ("", ""), ""),
}


@pytest.mark.parametrize("columns", [None, ["b", "a"]])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_series(form, columns):
    series = as_series(FORMS[form], columns)
    assert series.names == tuple(columns or "ab")
    np.testing.assert_array_equal(series.values, FRAME[list(series.names)])
    np.testing.assert_array_equal(series.dates, DAYS)


def test_flaws_in_other_columns_do_not_matter(tmp_path):
    frame = FRAME.assign(b=np.nan, c=[1, "x", 2], d=0, e=0).rename(columns={"e": "d"})
    frame.to_csv(tmp_path / "table.csv")
    for data in (frame, tmp_path / "table.csv", frame["a"], frame["a"].rename(None)):
        assert as_series(data, "a")["a"].tolist() == [1, 2, 3]


def test_arrays_have_numbered_columns_and_no_dates():
    series = as_series([[1, 2], [3, 4]], ["1", "1"])
    assert (series.values.tolist(), series.dates) == ([[2, 2], [4, 4]], None)
    assert as_series([1, 2, 3], width=1).values.shape == (3, 1)


def test_times_stay_evenly_spaced_when_clocks_go_back():
    index = pd.date_range("2024-10-27", periods=6, freq="h", tz="Europe/Berlin")
    dates = as_series(pd.Series(range(6), index)).dates
    assert (np.diff(dates) == np.timedelta64(1, "h")).all()


@pytest.mark.parametrize(
    ("data", "options", "error"),
    [
        (FRAME.replace(5, np.nan), {}, "'b' is nan on 2024-01-13, but .* gap"),
        (FRAME.replace(5, np.nan).convert_dtypes()[::-1], {}, "'b' is nan on 2024-01-13"),
        (FRAME.assign(b=[4, "five", 6]), {}, "2024-01-13.*'b': 'five' is text"),
        (FRAME.assign(b=["4", "5", "6"]), {}, "'b'.*is text.*convert it"),
        (FRAME, {"above": 1}, "'a' is 1 on 2024-01-12, but it must be above 1"),
        (BARE, {"most": 5}, "'b' is 6 in row 2"),
        ([1, np.inf], {}, "row 1, but it must be finite"),
        ([1, -1], {"least": 0}, "at least 0"),
        (FRAME.iloc[[0, 1, 0]], {}, "rows 0 and 2 are both on 2024-01-12"),
        (FRAME.set_axis([DAYS[0], pd.NaT, DAYS[2]]), {}, "row 1 has no date"),
        (BARE.assign(d=["1/2/2024", "1/3/2024", "1/4/2024"]), {}, "could be"),
        (FRAME.set_axis(["a", "a"], axis=1), {}, "2 columns named 'a'"),
        (FRAME, {"columns": "c"}, r"no column 'c', only \['a', 'b'\]"),
        (FRAME, {"width": 1}, "needs 1"),
        (FRAME[:0], {}, "0 rows"),
        (pd.DataFrame({"t": ["x"]}), {}, "needs some"),
    ],
)
def test_errors_name_the_place(data, options, error):
    with pytest.raises(ValueError, match=f"^prices.*{error}"):
        as_series(data, name="prices", **options)
