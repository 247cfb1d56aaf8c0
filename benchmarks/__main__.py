"""Run the native benchmarks: all, or those named, as in ``python -m benchmarks experts``."""

import os
import pkgutil
import subprocess
import sys
from pathlib import Path

NOT_BENCHMARKS = {
    "__main__",
    "timing",
    "peers",
    "ucrl2_peer",
    "toy_text_peer",
    "portfolios_peer",
    "browser_labs",
    "browser_start",
}
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


def main() -> None:
    found = {module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])}
    for name in sys.argv[1:] or sorted(found - NOT_BENCHMARKS):
        command = [sys.executable, "-m", f"benchmarks.{name}"]
        subprocess.run(command, env=os.environ | ONE_THREAD, check=True)


main()
