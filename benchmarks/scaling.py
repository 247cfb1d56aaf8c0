"""How each learner's time and peak memory grow when T is ten times the usual.

Time should grow about tenfold and memory not at all. Names on the command line choose learners.
A game holds one block of rounds, so memory is measured with blocks that both horizons fill.
"""

import tracemalloc
from collections.abc import Callable
from functools import partial
from unittest.mock import patch

import omdp_lib as om
from benchmarks.learners import cases
from benchmarks.timing import seconds, table
from omdp_lib.game.engine import environment

RUNS = 4


def peak_megabytes(work: Callable[[], object]) -> float:
    """Return the most memory that Python and numpy hold at once for `work`."""
    tracemalloc.start()
    try:
        seconds(work, 1)
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def main() -> None:
    rows = []
    for case in cases():
        T = case.T
        usual, long = (
            partial(om.run, case.learner, case.problem(n, False), RUNS) for n in (T, 10 * T)
        )
        before, after = seconds(usual, 2), seconds(long, 1)
        with patch.object(environment, "BLOCK_ROUNDS", min(environment.BLOCK_ROUNDS, T // 3)):
            held, later = peak_megabytes(usual), peak_megabytes(long)
        rows.append([case.name, T, before, after / before, held, later / held])
    header = ["learner", "T", "seconds", "at 10 T, times that", "peak MB", "at 10 T, times that"]
    table(f"Ten times the horizon, on the small problems with {RUNS} runs", header, rows)


if __name__ == "__main__":
    main()
