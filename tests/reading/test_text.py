"""A text file gives the clean file's table, or an error that names the line and the cause."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import omdp_lib as om
from omdp_lib.reading import files

CLEAN = pd.DataFrame(
    {"Café": [1.5, np.nan, -2.25], "€ °": [1234.5, 7.0, 1e6]},
    index=pd.to_datetime(["2024-01-12", "2024-01-13", "2024-02-01"]).rename("Date").as_unit("us"),
)
HEAD = "Date,Café,€ °\n"
BODY = "2024-01-12,1.5,1234.5\n2024-01-13,,7\n2024-02-01,-2.25,1000000\n"
GERMAN = "Date;Café;€ °\n01.02.2024;-2,25;1.000.000\n13.01.2024;-;7\n12.01.2024;1,5;1.234,5\n"


@pytest.fixture
def read(tmp_path):
    def read(text, *columns, **options):
        path = tmp_path / "file.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return om.read_series(path, *columns, **options)

    return read


SAVED = {
    "clean": HEAD + BODY,
    "german": GERMAN,
    **{code: GERMAN.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-le")},
    **{repr(end): (HEAD + BODY).replace("\n", end) for end in ("\r", "\r\n", "\r\r\n", ",\n")},
    **{repr(mark): (HEAD + BODY).replace(",", mark) for mark in ("\t", "|", " , ")},
    "sep line": "sep=;\n" + GERMAN,
    "titles": "Prices, daily; 2024\nExported,2024-03-01\nHeight,80\n\n" + HEAD + "\n" + BODY,
    "adjoining title": "Prices,,\nSource,a bank,\n" + HEAD + BODY,
    "units": HEAD + ",EUR,m/s\n" + BODY,
    "no units": HEAD + ",-,-\n" + BODY,
    "a wide title": "Logger,7,north,mast\n" + HEAD + BODY,
    "a name that heads nothing": "Date,Café,€ °,Unit,BZN|ES\n" + BODY.replace("\n", ",EUR\n"),
    "groups": ",Group,\n" + HEAD + BODY,
    "tickers": "Price,Café,€ °\nTicker,X,X\nDate,,\n" + BODY,
    "footer": HEAD + BODY + ",,\nTotal,-0.75,1001241.5\n\nSource: a bank\nRows:,3\n",
    "comments": "# 1,2,3\n" + HEAD + BODY.replace("\n", "\n# 1,2,3\n\n", 1),
    "pasted twice": HEAD + BODY.replace("\n", "\n" + HEAD, 1),
    "row numbers": "," + HEAD + "".join(f"{k},{s}\n" for k, s in enumerate(BODY.split())),
    "a remark with a digit": "Date,Café,€ °,Note\n"
    + BODY.replace("\n", ",\n").replace(",\n", ",3 trucks late\n", 1),
    "bars in a cell": "Date,Café,€ °,Area\n" + BODY.replace("\n", ',"BZN|5|ES"\n'),
    "text column": "Date,Café,€ °,Note\n" + BODY.replace("\n", ',"a, b\nc"\n'),
}


@pytest.mark.parametrize("how", SAVED)
def test_every_way_of_saving_gives_the_clean_table(read, how):
    pd.testing.assert_frame_equal(read(SAVED[how]), CLEAN, check_exact=True)


@pytest.mark.parametrize(
    ("cell", "value"),
    {
        "1,234.5": 1234.5,
        "1.234,5": 1234.5,
        "1\u202f234,5": 1234.5,
        "1'234.5": 1234.5,
        "12,34,567": 1234567,
        "0,123": 0.123,
        "1234,567": 1234.567,
        "$1,234.50": 1234.5,
        "-$5": -5,
        "($5.25)": -5.25,
        "$ (5)": -5,
        "5,5\xa0€": 5.5,
        "CHF 5": 5,
        "−3": -3,
        "3-": -3,
        "1,1 %": 0.011,
        "1,5E-3": 0.0015,
        ".5": 0.5,
    }.items(),
)
def test_numbers_as_people_write_them(read, cell, value):
    assert read(f"Date;x\n2024-01-01;{cell}\n")["x"].tolist() == [value]


@pytest.mark.parametrize(
    ("cell", "moment"),
    {
        "13/02/2024": "2024-02-13",
        "2/13/2024 12:05 AM": "2024-02-13 00:05",
        "13.02.99 24:00": "1999-02-14",
        "20240213": "2024-02-13",
        "202402": "2024-02-01",
        "2024-02": "2024-02-01",
        "2024M02": "2024-02-01",
        "2024-Q3": "2024-07-01",
        "Feb-24": "2024-02-01",
        "1-Feb-24": "2024-02-01",
        "Tue, Feb 13, 2024": "2024-02-13",
        "3. März 2024": "2024-03-03",
        "1 févr. 2024": "2024-02-01",
        "2024010100": "2024-01-01",
        "2024-01-01T07": "2024-01-01 07:00",
        "2024010124": "2024-01-02",
        "202401011530": "2024-01-01 15:30",
        "15/01/2024 23:00 - 16/01/2024 00:00": "2024-01-15 23:00",
        "15.01.2024 00:00 - 01:00": "2024-01-15",
        "45335.5": "2024-02-13 12:00",
        "1707825600": "2024-02-13 12:00Z",
        "2024-02-13T01:00:00.5-05:30": "2024-02-13 06:30:00.5Z",
        "13/02/2024 01:00 CET": "2024-02-13 00:00Z",
    }.items(),
)
def test_dates_as_people_write_them(read, cell, moment):
    assert list(read(f"Date;x\n{cell};1\n").index) == [pd.Timestamp(moment)]


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("1,2.5\n3,4\n", {"0": [1, 3], "1": [2.5, 4]}),
        ("# a b\n1.5 2\n3  4\n", {"a": [1.5, 3], "b": [2, 4]}),
        ("a,b\n1,200\n3,400\n", {"a": [1, 3], "b": [200, 400]}),
        ("Preis\n1,5\n2\n2,25\n", {"Preis": [1.5, 2, 2.25]}),
        ("Lat,52.1\nspeed,grade\n1.5,2\n3,4\n", {"speed": [1.5, 3], "grade": [2, 4]}),
        ("t,x\n10:02,3\n10:01,2\n10:00,1\n", {"x": [1, 2, 3]}),
        ("team,x\nMean Green,1\n#2,2\nc,3\nd,4\n", {"x": [1, 2, 3, 4]}),
        ("x\nN/A\n2\n", {"x": [np.nan, 2]}),
        (",0,1\n0,5,6\n1,7,8\n", {"0": [5, 7], "1": [6, 8]}),
        ("Date,80,100\n2024-01-01,5,6\n", {"80": [5], "100": [6]}),
        ("Date,a\n2024-01-01,\n2024-01-02,1\n", {"a": [np.nan, 1]}),
        ("2024-01-02,1\n2024-01-03,2\n2024-01-01,3\n", {"1": [3, 1, 2]}),
        ("Date,Time,x\n2024-01-01,1:00 PM,2\n2024-01-01,9:00 AM,1\n", {"x": [1, 2]}),
        ("Year,Month,x\n2024,1,2\n2023,12,1\n", {"x": [1, 2]}),
        ("year,week\n2024,1\n2024,2\n", {"year": [2024, 2024], "week": [1, 2]}),
        ("<TICKER>,<DATE>,<CLOSE>\nA,20240103,2\nA,20240102,1\n", {"<CLOSE>": [1, 2]}),
        ("<a> <b>\n1.5 2\n", {"<a>": [1.5], "<b>": [2]}),
        ("MTU,Area,x\n2024-01-15 00:00,BZN|ES,4.5\n", {"x": [4.5]}),
        ("t,x\n08:00,1\n21:00,2\n07:00,3\n", {"x": [1, 2, 3]}),
        ("Date,HE,x\n2024-01-15 00:00,2,6\n2024-01-15 00:00,1,5\n", {"x": [5, 6]}),
        ("city,x\nNew York,1\nSan Jose,\n", {"x": [1, np.nan]}),
        ("item,x\na,1\nb,2\nTotal,3\n", {"x": [1, 2]}),
        (",A,,B\nDate,lo,hi,lo\n2024-01-01,1,2,3\n", {"A lo": [1], "A hi": [2], "B lo": [3]}),
    ],
)
def test_other_layouts(read, text, table):
    np.testing.assert_equal(read(text).to_dict("list"), table)


@pytest.mark.parametrize(
    ("text", "error", "option", "values"),
    [
        ("d,x\n01/02/2024,1\n02/01/2024,2", "line 2.*date_order=", {"date_order": "dmy"}, [2, 1]),
        ("d,x\n24/01/15,1\n23/12/16,2\n24/01/30,3", '"ymd"', {"date_order": "ymd"}, [2, 1, 3]),
        ("date,x\n240103,2\n240102,1", '"ymd"', {"date_order": "ymd"}, [1, 2]),
        ("date,x\n110112,1\n100212,2", '"dmy"', {"date_order": "dmy"}, [1, 2]),
        ("w;x\n1;1.234\n", "line 2.*decimal=", {"decimal": ","}, [1234]),
        ('w,x\n1,"1,234"\n', "line 2.*decimal=", {"decimal": ","}, [1.234]),
        ("1,5\n2,5\n", "line 1.*delimiter=", {"delimiter": ";"}, [1.5, 2.5]),
        ("2023,2024\n1.5,2\n", "header=1", {"header": 1}, [2]),
        ("w,x\n-,-\n1.5,2\n", "line 2.*header=1", {"header": 1}, [np.nan, 2]),
        ("d,x\n2024-01-01,1\n2024-01-01,2", "line 3.*line 2.*dates=", {"dates": False}, [1, 2]),
        ("time,x\n45001,1\n45000,2", "dates='time'", {"dates": "time"}, [2, 1]),
        ("w,x\n1.2M,1\n3K,2\n", "line 2.*columns=", {"columns": "x"}, [1, 2]),
        ("x,x,y\n1,2,3\n", "2 columns named 'x'", {"columns": "y"}, [3]),
        ("x\n€1\n".encode("cp1252"), 'line 2.*encoding="cp1252"', {"encoding": "cp1252"}, [1]),
        ("x\n1\n\n2\n", "line 3 is empty.*empty_rows=", {"empty_rows": "skip"}, [1, 2]),
        ("w,x\n1,2\n,\n3,4", "line 3 is empty", {"empty_rows": "gaps"}, [2, np.nan, 4]),
        ("w,x\n1,2\n3,4\n\ny,z\n5,6\n", "line 5.*table=2", {"table": 1}, [2, 4]),
        ("w,x\n1,2\n\nw,y,z\n3,4,5\n6,7,8\n", "line 4.*table=2", {"table": 1}, [2]),
        ("k,x\na,1\nb,2\n\nk,y,z\nc,3,4\n", "line 5.*table=2", {"table": 1}, [1, 2]),
        ("lap,x\n1:23,1\n1:19,2\n1:25,3", "line 4.*dates=False", {"dates": False}, [1, 2, 3]),
        ("w,x\n1,2\n3,4\nLater\ny,z\n5,6\n", "line 4.*table=2", {"table": 2}, [6]),
        (HEAD + BODY + "\na,b\n" + "1,2\n" * 9, "line 6.*table=", {"table": 1}, [1234.5, 7, 1e6]),
        (
            "Date,Period,x\n2024-01-15,2,6\n2024-01-15,1,5\n",
            r"dates=\['Date', its name\]",
            {"dates": ["Date", "Period"]},
            [5, 6],
        ),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(read, text, error, option, values):
    with pytest.raises(ValueError, match=error):
        read(text)
    np.testing.assert_equal(read(text, **option).iloc[:, -1].tolist(), values)


@pytest.mark.parametrize(
    ("name", "hour"),
    [("Hour Ending", "{0}"), ("Time", "{0}:00 - {1}:00"), ("Time", "{0:02}:00-{1:02}:00")],
)
def test_a_column_of_hours_joins_the_dates(read, name, hour):
    rows = [f"01/15/2024,{hour.format(h, h + 1)},{h / 2}" for h in range(1, 25)]
    frame = read("\n".join([f"Date,{name},x", *rows]))
    assert list(frame.index) == list(pd.date_range("2024-01-15 01:00", periods=24, freq="h"))
    assert list(frame) == ["x"]


@pytest.mark.parametrize("offset", ["+02:00", "+01:00"])
def test_a_day_with_an_offset_stays_that_day(read, offset):
    frame = read(f"Date,x\n2023-08-10 00:00:00+02:00,1\n2023-11-10 00:00:00{offset},2\n")
    assert list(frame.index.strftime("%d %b %H")) == ["10 Aug 00", "10 Nov 00"]


def test_times_of_day_and_units_are_kept(read):
    frame = read("Time,Speed\nhh:mm,mph\n00:01,3\n00:00,2\n23:59,1\n")
    assert frame.index.total_seconds().tolist() == [86340, 86400, 86460]
    assert frame["Speed"].tolist() == [1, 2, 3]
    assert frame.attrs["subheadings"] == {"Speed": ("mph",)}


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("zones", [True, False])
def test_the_night_when_clocks_go_back(read, zones, step):
    moments = pd.date_range("2024-10-27", periods=12, freq="30min", tz="Europe/Berlin")
    style = "%Y-%m-%d %H:%M" + "%z" * zones
    text = "t,x\n" + "".join([f"{m:{style}},{k}\n" for k, m in enumerate(moments)][::step])
    if not zones:
        with pytest.raises(ValueError, match="timezone="):
            read(text)
    frame = read(text, timezone="Europe/Berlin")
    assert list(frame.index) == list(moments)
    assert frame["x"].tolist() == list(range(12))


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("", "is empty"),
        ("\n \n", "no numbers"),
        (HEAD, "no numbers"),
        (HEAD + BODY + "2024-03-01,1\n", "line 5 has 2 fields"),
        (HEAD + BODY + "2024-03-01,1,5,2\n", "line 5 has 4 fields"),
        (HEAD + BODY + "2024-02-30,1,2\n", "line 5.*not a date"),
        (HEAD + BODY + ",1,2\n", "line 5.*not a date"),
        (HEAD + "2024-01-0x,,N/A\n" + BODY, "line 2.*not a date"),
        (HEAD + "soon,1,2\n" + BODY, "line 2.*not a date"),
        (HEAD + BODY + "2024-03-01,#DIV/0!,2\n", "line 5, column 'Café'.*not a number"),
        (HEAD + BODY + '2024-03-01,"1,5",2\n', "line 5.*decimal mark"),
        (HEAD + BODY + "2024-03-01,5%,2\n", "line 5.*unit"),
        (HEAD + BODY + "2024-03-01,1e999,2\n", "line 5.*too large"),
        (HEAD + BODY + "2024-03-01 10:00Z,1,2\n", "line 2.*no time zone"),
        ("d,x\n2024-01-01,1,5\n2024-01-02,2,5\n", "line 1 names 2 columns"),
        ("d,x\n13/01/2024,1\n01/14/2024,2\n", "not a date"),
        ("d,x\n2024-01-01,1\n2024-02-01,2\n13/01/2024,3\n", "swapped"),
        ("d,x\nJan-24,1\nJan-25,2\n", "month and a day"),
        ('x,note\n1,"open\n2,b\n3,c\n', "line 2 has a quote"),
        (HEAD + BODY + "0224-03-01,1,2\n", "line 5.*not a date"),
        (HEAD + BODY + "2025,1,2\n", "line 5.*not a date"),
        ("x,y\n1,R 5.5\n", "line 2.*not a number"),
        ("x,y\n1.5,2\n3,4\nfailed,failed\n", "line 4.*not a number"),
        ("x,y\n1,2\n#N/A N/A,3\n4,5\n", "line 3.*not a number"),
        ("x,y\n1,2\n#¡VALOR!,3\n4,5\n", "line 3.*not a number"),
        ("| x | y |\n|---|---|\n| 1 | 2 |\n", "line 2 could be a rule"),
        ("x\n$1\n€2\n", "line 3.*unit"),
        ("x,y\nfailed,\n1,2\n3,4\nlost,lost\n5,6\n", "line 5.*not data"),
        ("Date,x\n2024133100,1\n", "line 2.*not a date"),
        ('x\n""\n1\n2\n', "line 2 is empty"),
        ("x\nabout 3\n2\n", "line 2"),
        ("<html>\n<table><tr><td>1</td></tr></table>", "HTML"),
    ],
)
def test_a_flaw_is_named(read, text, error):
    with pytest.raises(ValueError, match=rf"file\.csv: .*{error}"):
        read(text)


@pytest.mark.parametrize(
    "option", ["date_order", "decimal", "header", "delimiter", "encoding", "timezone", "table"]
)
def test_a_bad_option_is_named(read, option):
    with pytest.raises(ValueError, match=f"{option} is 'odd'"):
        read(HEAD + BODY, **{option: "odd"})


def test_what_is_no_file_or_too_large_is_refused(tmp_path):
    with pytest.raises(ValueError, match="directory"):
        om.read_series(tmp_path)
    with pytest.raises(FileNotFoundError):
        om.read_series(tmp_path / "large.csv")
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="limit is 200,000,000"):
        om.read_series(tmp_path / "large.csv")


def test_arrays_need_none_of_the_readers():
    code = (
        "import sys, omdp_lib as om; from omdp_lib.applications import as_series;"
        "as_series(as_series([1, 2]));"
        "assert not {'pandas', 'babel', 'python_calamine'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
