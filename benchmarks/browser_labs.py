"""Time every lab at its defaults and at each control's extremes, natively and in a warm browser.

Run ``make web``, then ``python -m benchmarks.browser_labs`` on a quiet machine with two cores.
Words after it pick labs by name, as in ``14_dual hidden_coin``.

Each setting runs once, and gives the wall time to its first chart, partial or final, and to its
end. The browser's runs from the page's request to the answer, without drawing. To save time it
abandons a run at its first chart, except at the defaults and at the setting that is slowest
natively. ``--whole`` lets every run end.
"""

import argparse
import json
import os
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from omdp_site import chromium, runtime
from omdp_site.library import archive
from omdp_site.server import serving
from playwright.sync_api import Page

import omdp_lib
from benchmarks.timing import table
from omdp_lib.view.browser import evaluate, run
from tests.book.labs import find_labs

WORST = 10
"""How many labs each list of the slowest has."""

# A module runs once, so importing the page's script again gives the page's own interpreter.
_TIME_A_RUN = """async ([source, values, whole]) => {
    const { python } = await import("./site.js");
    const owner = {}, started = performance.now();
    const now = () => (performance.now() - started) / 1000;
    let first;
    return new Promise((resolve, reject) => python.submit(owner, { source, values }, news => {
        if (news.chart) first ??= now();
        if (news.kind == "progress" && news.chart && !whole) python.cancel(owner);
        if (news.kind == "chart") resolve([first, now()]);
        if (news.kind == "abandoned") resolve([first, 0]);
        if (news.kind == "error") reject(new Error(news.message));
    }));
}"""


class Timing(NamedTuple):
    """Seconds to the `first` chart and to the `end`, which is 0 for a run that was abandoned."""

    values: dict[str, Any]
    first: float
    end: float


def natively(source: str) -> list[Timing]:
    """Time the lab in `source` at its defaults, and then at the extremes of each control."""
    lab: Any = evaluate(source)
    moves = [{n: v} for n, c in lab.controls.items() for v in c.extremes() if v != c.default]
    return [_native_run(source, values) for values in [{}, *moves]]


def _native_run(source: str, values: dict[str, Any]) -> Timing:
    started, charts = time.perf_counter(), []

    def report(fraction: float | None, chart: str | None) -> bool:
        if chart:
            charts.append(time.perf_counter() - started)
        return True

    answer = run(source, json.dumps(values), report)
    end = time.perf_counter() - started
    if json.loads(answer)["kind"] != "chart":
        raise RuntimeError(f"a lab failed at {values}: {answer}")
    return Timing(values, min(charts, default=end), end)


def in_browser(page: Page, source: str, native: list[Timing], whole: bool) -> list[Timing]:
    """Time the settings of `native` in the browser."""
    ended = [{}, max(native, key=lambda timing: timing.end).values]
    return [
        Timing(values, *page.evaluate(_TIME_A_RUN, [source, values, whole or values in ended]))
        for values, _, _ in native
    ]


@contextmanager
def warm_page() -> Iterator[Page]:
    """Yield a blank page on which the site's script has loaded Python and today's library."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        data = runtime.install(folder, archive(Path(omdp_lib.__file__).parent))
        files = " ".join(f'{name}="{file}"' for name, file in data.items())
        script = f'<script type="module" src="site.js" {files}></script>'
        (folder / "index.html").write_text(f"<body>{script}")
        with serving(folder) as site, chromium.launch() as browser:
            page = browser.new_page()
            page.goto(site)
            page.evaluate(_TIME_A_RUN, ["om.Chart(om.Panel())", {}, True])
            yield page


def summarise(places: dict[str, dict[str, list[Timing]]]) -> None:
    """Print the medians and the worst of ``places[place][lab]``."""
    rows = []
    for place, labs in places.items():
        for where, part in ("defaults", slice(1)), ("worst setting", slice(None)):
            firsts = [max(one.first for one in lab[part]) for lab in labs.values()]
            ends = [max(one.end for one in lab[part]) for lab in labs.values()]
            figures = (f(times) for times in (firsts, ends) for f in (statistics.median, max))
            rows.append((place, where, *figures, sum(first > 1 for first in firsts)))
    header = ["first chart: median", "slowest", "end: median", "slowest", "first after 1 s"]
    table(f"Seconds, over {len(labs)} labs", ["where", "at", *header], rows)
    for place, labs in places.items():
        for field, what in ("first", "a first chart"), ("end", "the end"):
            worst = [
                max((getattr(one, field), name, f"{one.values or 'defaults'}"[:40]) for one in lab)
                for name, lab in labs.items()
            ]
            slowest = sorted(worst, reverse=True)[:WORST]
            table(f"Slowest to {what}: {place}", ["seconds", "lab", "setting"], slowest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--whole", action="store_true")
    options = parser.parse_args()
    cells = [cell for cell in find_labs() if any(word in cell.id for word in options.words)]
    if not cells:
        parser.error(f"no lab has any of {options.words} in its name")
    native, browser = {}, {}
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # The native runs go ahead on the other core.
    with warm_page() as page, ProcessPoolExecutor(1, get_context("spawn")) as other:
        for cell, timings in zip(
            cells, other.map(natively, [c.source for c in cells]), strict=True
        ):
            native[cell.id] = timings
            browser[cell.id] = in_browser(page, cell.source, timings, options.whole)
            first = max(one.first for one in browser[cell.id])
            print(f"{cell.id}: a first chart within {first:.2f} s", flush=True)
    summarise({"native": native, "browser": browser})


if __name__ == "__main__":
    main()
