"""The memory guard knows the limits of a process and of a container."""

import subprocess
import sys

import pytest

import omdp_lib as om
from omdp_lib.core import memory

GIB = 2**30
V1 = "7:cpu,cpuacct:/other\n4:memory:/slurm/job 1:a\n0::/\n"
UNLIMITED = 9223372036854771712


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Write what /proc/self/cgroup says, and the files under /sys/fs/cgroup."""
    monkeypatch.setattr(memory, "PROCESS", tmp_path / "self")
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)

    def write(groups, files):
        for name, value in {"self/cgroup": groups.strip(), **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{value}\n")

    return write


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/", {"memory.max": GIB}),
        ("0::/job/step", {"job/memory.max": GIB, "job/step/memory.max": "max"}),
        ("0::/job/step", {"job/memory.max": 2 * GIB, "job/step/memory.max": GIB}),
        (V1, {"memory/memory.limit_in_bytes": GIB, "cpu,cpuacct/memory.limit_in_bytes": 1}),
        (
            V1,
            {
                "memory/memory.limit_in_bytes": UNLIMITED,
                "memory/slurm/job 1:a/memory.limit_in_bytes": GIB,
                "memory/other/memory.limit_in_bytes": 1,
            },
        ),
    ],
)
def test_the_least_limit_of_the_control_groups_holds(system, groups, files):
    system(groups, files)
    memory.require(GIB / 8, "this", "shrink it")
    problem = om.Experts(om.instances.coins(10**8))
    with pytest.raises(ValueError, match=r"\(cgroup\) is limited to 1.0 GiB: lower T"):
        om.run(om.Hedge(), problem, record=["policy"])


def test_a_group_without_a_limit_changes_nothing(system):
    without_groups = memory.capacity()
    system(V1, {"memory/memory.limit_in_bytes": UNLIMITED, "memory.max": "max"})
    assert memory.capacity() == without_groups


LIMITED = """
import resource, sys
import numpy as np
import omdp_lib as om
from omdp_lib.core import memory

taken = np.empty(2**29, np.uint8)
field, kind = {"-v": ("VmSize:", "RLIMIT_AS"), "-d": ("VmData:", "RLIMIT_DATA")}[sys.argv[1]]
words = open("/proc/self/status").read().split()
limit = 1024 * int(words[words.index(field) + 1]) + 2**28
resource.setrlimit(getattr(resource, kind), (limit, limit))
memory.require(2**27 / 8, "half of what is left", "")
om.run(om.Hedge(), om.Experts(om.instances.coins(2**25, 2)), record=["policy"])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("flag", ["-v", "-d"])
def test_ulimit_counts_with_what_the_process_has_taken_already(flag):
    done = subprocess.run([sys.executable, "-c", LIMITED, flag], capture_output=True, text=True)
    assert f"512 MiB of memory, but ulimit {flag} leaves 2" in done.stderr.splitlines()[-1]
