"""Finished work survives a kill, and is reused only while all that it depends on is unchanged."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import omdp_lib as om
from omdp_lib.bench.sweeps import library, store
from omdp_lib.bench.sweeps.fingerprint import fingerprint
from omdp_lib.bench.userfile import load_file

FILES = {
    "reuse_main.py": """
import enum, functools
from dataclasses import dataclass
import numpy as np
import omdp_lib as om
import reuse_tools
from reuse_base import Base

RATE = 0.11
TABLE = {"w": np.array([0.12])}

class Mode(enum.Enum):
    ON = 0.13

@dataclass(frozen=True)
class Config:
    boost: float = 0.14

def make(c):
    return lambda G: c * G

shrink = make(0.15)

@functools.cache
def cached(x=0.16):
    return x

class Mine(Base):
    level = 0.17
    def __init__(self, eta=0.18):
        self.eta, self.config = eta, Config()
    @property
    def extra(self):
        return 0.19
    def act(self):  # a comment
        from reuse_late import LATE
        rate = sum(x for x in [RATE, TABLE["w"][0], Mode.ON.value, cached(), LATE, self.extra])
        return om.softmax(reuse_tools.bend(shrink(self.G)) * rate * self.eta)
""",
    "reuse_base.py": """
import numpy as np
import omdp_lib as om

class Base(om.Learner):
    def start(self, task):
        self.G = np.zeros(task.n_actions)
    def update(self, observation):
        self.G = self.G + 0.21 * observation.rewards
""",
    "reuse_tools.py": """
from reuse_deep import deep
POWER = 0.22
def bend(G):
    return deep(G) ** POWER
""",
    "reuse_deep.py": "def deep(G, *, k=0.23):\n    return k * G\n",
    "reuse_late.py": "LATE = 0.24\n",
}


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """Write the user's files with one text replaced, import them afresh, and give the learner."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        for name in FILES:
            sys.modules.pop(name[:-3], None)

    def load(old="", new=""):
        assert any(old in text for text in FILES.values())
        forget()
        for name, text in FILES.items():
            (tmp_path / name).write_text(text.replace(old, new) if old else text)
        return load_file(tmp_path / "reuse_main.py").Mine()

    yield load
    forget()


def sweep(learner, folder, suites="experts/coins", **options):
    usual = {"horizons": [10, 20], "runs": 3, "baselines": [om.Hedge], "quiet": True}
    return om.bench.sweep(learner, suites, folder=folder, **usual | options)


def test_every_piece_of_the_learners_code_counts_and_comments_do_not(mine):
    first = fingerprint(mine())
    assert first.doubt is None
    assert fingerprint(mine("# a comment", "# another\n\n")).digest == first.digest
    edits = [(f"0.{n}", "0.5") for n in (*range(11, 20), *range(21, 25))]
    edits += [("self.G + ", "self.G - "), ("om.softmax", "om.leaders")]
    digests = [fingerprint(mine(*edit)).digest for edit in edits]
    assert len({first.digest, None, *digests}) == len(edits) + 2


def test_a_library_method_replaced_in_memory_counts(monkeypatch):
    before = fingerprint(om.Hedge()).digest
    monkeypatch.setattr(om.Hedge, "law", lambda self, G: om.leaders(G))
    assert fingerprint(om.Hedge()).digest not in (before, None)


def test_all_that_the_library_offers_has_a_fingerprint():
    from omdp_lib.bench.sweeps.entries import library_baselines

    things = [entry.first for entry in library_baselines(3, tuned=False)]
    things += [one.at(20) for suite in om.bench.SUITES.values() for one in suite.instances]
    assert {fingerprint(thing).doubt for thing in things} == {None}


def test_work_is_reused_until_something_changes(mine, tmp_path, monkeypatch):
    folder = tmp_path / "work"
    first, again = sweep(mine(), folder), sweep(mine(), folder)
    assert (first.settings["played"], again.settings["played"]) == (4, 0)
    assert first.frame().equals(again.frame())

    edited = sweep(mine("0.23", "9"), folder)
    assert (edited.settings["played"], edited.settings["reused"]) == (2, 2)
    assert edited.frame().equals(sweep(mine("0.23", "9"), None).frame())
    assert sweep(mine(), folder, horizons=[10, 20, 30]).settings["played"] == 2
    for change in ({"seed": 1}, {"runs": 4}, {"switches": 1}, {"suites": "experts/piecewise"}):
        assert sweep(mine(), folder, **change).settings["reused"] == 0

    def coins(gap):
        return om.bench.Instance("mine", lambda T: om.Experts(om.instances.coins(T, 2, gap)))

    reused = [sweep(mine(), folder, coins(gap)).settings["reused"] for gap in (0.1, 0.2, 0.1)]
    assert reused == [0, 0, 4]
    monkeypatch.setattr(store, "library_digest", lambda: "another library")
    assert sweep(mine(), folder).settings["reused"] == 0


def test_the_librarys_digest_follows_its_files(tmp_path, monkeypatch):
    monkeypatch.setattr(library, "ROOT", tmp_path)
    digests = set()
    for text in "ab":
        (tmp_path / "hedge.py").write_text(text)
        digests.add(library.library_digest.__wrapped__())
    assert len(digests) == 2
    monkeypatch.setattr(library, "IMPORTED", 0)
    with pytest.raises(library.Opaque, match="changed on disk"):
        library.library_digest.__wrapped__()


@pytest.mark.parametrize(
    "edit",
    [
        ("return 0.19", "return len(open(__file__).name)"),
        ("return 0.19", "return globals()['RATE']"),
        ("return 0.19", "import os; return len(os.environ)"),
        ("level = 0.17", "level = (x for x in [])"),
    ],
)
def test_code_that_cannot_be_fingerprinted_is_never_reused(mine, tmp_path, edit):
    for _ in range(2):
        with pytest.warns(UserWarning, match="Mine is not kept"):
            again = sweep(mine(*edit), tmp_path / "work")
    assert (again.settings["played"], again.settings["reused"]) == (2, 2)
    assert "Mine is not kept or reused" in again.notes[0]


def test_that_work_is_not_kept_is_said_before_it_is_done(mine, tmp_path, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("omdp_lib.bench.sweeps.store.parallel_calls", killed)
    with pytest.warns(UserWarning, match="Mine is not kept"), pytest.raises(KeyboardInterrupt):
        sweep(mine("return 0.19", "return globals()['RATE']"), tmp_path / "work")


def test_a_damaged_or_misplaced_batch_is_played_again(tmp_path):
    first = sweep(om.Exp3, tmp_path)
    a, b, c, _ = sorted(tmp_path.iterdir())
    a.write_bytes(a.read_bytes()[:-30])
    shutil.copy(b, c)
    again = sweep(om.Exp3, tmp_path)
    assert again.settings["played"] == 2 and again.frame().equals(first.frame())


SLOW = """
import time
import omdp_lib as om

class Slow(om.Hedge):
    def start(self, task):
        super().start(task)
        time.sleep(1.5 * (task.T == 40))
"""


def test_a_killed_sweep_resumes(tmp_path):
    # A copy of the library, which no editor can change between the two commands.
    shutil.copytree(Path(om.__file__).parent, tmp_path / "omdp_lib")
    (tmp_path / "slow.py").write_text(SLOW)
    command = [sys.executable, "-m", "omdp_lib.bench", "slow.py", "--suite", "experts/coins"]
    command += ["--horizons", "10,20,40", "--runs", "3", "--baselines", "none"]
    work = tmp_path / "bench-slow" / "work"
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONHASHSEED": "random"}}
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        while process.poll() is None and len(list(work.glob("*.npz"))) < 2:
            time.sleep(0.01)
        process.kill()
    assert process.returncode not in (0, 1, 2)

    done = subprocess.run(command, capture_output=True, text=True, check=True, **options)
    assert "Played 1 batches and reused 2" in done.stdout
    report = om.bench.load(tmp_path / "bench-slow" / "report-1" / "report.npz")
    whole = sweep({"Slow": om.Hedge}, None, horizons=[10, 20, 40], baselines=())
    assert report.frame().equals(whole.frame())
