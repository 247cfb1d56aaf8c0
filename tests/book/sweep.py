"""Run one lab cell as the browser does, with numpy alone, at each of its controls' extremes.

`sweep` starts this file in a fresh Python, where nothing has been imported yet.
"""

import json
import subprocess
import sys
from pathlib import Path

ABSENT = ["scipy", "matplotlib", "pandas", "tqdm", "ipywidgets", "IPython"]


def sweep(cell):
    """Return the lab's runs, each with its `values` and `chart`: twice the defaults come first."""
    command = [sys.executable, "-W", "error::RuntimeWarning", __file__, cell.name]
    done = subprocess.run(command, input=cell.source.encode(), capture_output=True, timeout=600)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout.splitlines()[-1])


def main(name, source):
    sys.modules.update(dict.fromkeys(ABSENT))
    sys.path[0] = str(Path(__file__).parents[2])
    import numpy as np

    import omdp_lib as om

    namespace = {"__name__": "__main__", "om": om, "np": np}
    exec(compile(source, name, "exec"), namespace)
    lab = namespace[name]
    moves = [
        {parameter: value}
        for parameter, control in lab.controls.items()
        for value in control.extremes()
        if value != control.default
    ]
    # A control that is said to be idle is moved at each setting that makes it so.
    moves += [
        {other: setting, parameter: value}
        for parameter, control in lab.controls.items()
        for other, settings in control.idle.items()
        for setting in settings
        for value in control.extremes()[:2]
    ]
    runs = []
    for values in [{}, {}, *moves]:
        print(f"{name} with {values or 'its defaults'}", file=sys.stderr)
        runs.append({"values": values, "chart": lab(**values).to_dict()})
    print("\n" + json.dumps(runs, allow_nan=False))


if __name__ == "__main__":
    main(sys.argv[1], sys.stdin.buffer.read().decode())
