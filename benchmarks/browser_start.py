"""Time a reader's first move on a page, in Chromium, Firefox and WebKit.

Run ``make web``, then ``python -m benchmarks.browser_start`` on a quiet machine with two cores.
It builds chapter 1 and moves the first slider by one stop: once as soon as the page has loaded,
which waits for a cold Python, and once ten seconds after arrival. Each visit has a new browser.
"""

import argparse
import json
import statistics
from pathlib import Path

from omdp_site import preview
from omdp_site.chromium import NoBrowserError
from omdp_site.engines import ENGINES
from omdp_site.server import serving

from benchmarks.timing import table

PAGE = "chapters/01_online_learning"

READING = 10
"""Seconds from arrival to the later move."""

_TIME_A_MOVE = """async seconds => {
    await new Promise(resolve => setTimeout(resolve, 1000 * seconds - performance.now()));
    const slider = document.querySelector("[data-lab] input[type=range][name]");
    const lab = slider.closest("[data-lab]"), started = Math.max(1000 * seconds, performance.now());
    lab.scrollIntoView({ behavior: "instant" });
    slider.valueAsNumber += slider.valueAsNumber ? -1 : 1;
    slider.dispatchEvent(new Event("input"));
    await new Promise((resolve, reject) => new MutationObserver(() => {
        if (lab.dataset.state == "done") resolve();
        if (lab.dataset.state == "error") reject(new Error(lab.innerText));
    }).observe(lab, { attributes: true }));
    return (performance.now() - started) / 1000;
}"""


def build() -> Path:
    """Build `PAGE` alone, and return the folder of its site."""
    out = preview.BOOK / "_build/start"
    out.mkdir(parents=True, exist_ok=True)
    (out / "_toc.yml").write_text(json.dumps({"format": "jb-book", "root": PAGE}))
    preview.build(preview.BOOK, out / "_toc.yml", out, "-q")
    return out / "_build/html"


def first_move(engine: str, url: str, seconds: float) -> float:
    """Return the seconds from a move, made `seconds` after arrival, to its finished chart."""
    with ENGINES[engine]() as tab:
        tab.visit(url)
        return float(tab.evaluate(_TIME_A_MOVE, seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--site", type=Path, help="a site that is already built, to time instead")
    parser.add_argument("--visits", type=int, default=3, help="how many to take the median of")
    options = parser.parse_args()
    rows = []
    with serving(options.site or build()) as site:
        for engine in ENGINES:
            try:
                times = [
                    [first_move(engine, f"{site}{PAGE}.html", wait) for _ in range(options.visits)]
                    for wait in (0, READING)
                ]
                rows.append((engine, *map(statistics.median, times)))
            except NoBrowserError as error:
                print(error)
    table("Seconds to redraw a first move", ["engine", "at once", f"after {READING} s"], rows)


if __name__ == "__main__":
    main()
