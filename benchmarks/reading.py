"""Reading files: against pandas, which is told the format, and from 10^4 to 10^6 rows."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import omdp_lib as om
from benchmarks.timing import seconds, table

DAY_FIRST = "%d.%m.%Y %H:%M"
FORMATS: dict[str, dict[str, Any]] = {
    "clean CSV": {},
    "semicolons, decimal commas, day first": {"sep": ";", "decimal": ",", "date_format": DAY_FIRST},
}


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, options in FORMATS.items():
            each = []
            for n in (10**4, 10**5, 10**6):
                index = pd.date_range("2000-01-01", periods=n, freq="15min", name="Date")
                values = np.random.default_rng(0).lognormal(size=(n, 4)).round(4)
                text = pd.DataFrame(values, index, list("abcd")).to_csv(**options)
                path.write_text(text)
                repeats = 3 if n < 10**6 else 1
                each.append(seconds(partial(om.read_series, path), repeats) / n)
            peer = partial(pd.read_csv, path, index_col=0, parse_dates=True, **options)
            ratio = each[2] * n / seconds(peer, repeats)
            rows.append([name, ratio, each[1] / each[0], each[2] / each[0]])
    header = ["", "time over read_csv's", "time a row, 10^5 over 10^4", "10^6 over 10^4"]
    table("Reading a date and four numbers a row", header, rows)


if __name__ == "__main__":
    main()
