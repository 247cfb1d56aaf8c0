"""The omdp command, on files as people write them."""

import io
import sys
from pathlib import Path

import pytest

import omdp_lib as om
from omdp_lib.bench import command
from omdp_lib.bench.command import main
from omdp_lib.game.storage import archive

FILE = """
from __future__ import annotations
from dataclasses import dataclass
import numpy as np
import omdp_lib as om
from omdp_lib import Hedge
from command_helper import HALF

class Base(om.Learner):
    def start(self, task):
        self.G = np.zeros(task.n_actions)
    def update(self, observation):
        self.G = self.G + observation.rewards

class Greedy(Base):
    def act(self):
        return om.leaders(self.G)

@dataclass
class Soft(Base):
    eta: float
    def act(self):
        return om.softmax(HALF * self.eta * self.G)

class _Draft(Greedy):
    pass

SUITES = [om.bench.Instance("mine", lambda T: om.Experts(om.instances.alternating(T)))]

if __name__ == "__main__":
    raise RuntimeError("the script ran")
"""


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(om.bench.Report, "export", lambda self, out: self.save(out / "report.npz"))
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "command_helper.py").write_text("HALF = 0.5")

    def call(*options, text=FILE):
        (tmp_path / "code" / "my learner.py").write_text(text, encoding="utf-8-sig")
        small = ["--horizons", "10,50", "--runs", "2", "--baselines", "none"]
        return main(["bench", "code/my learner.py", *small, *options])

    yield call
    for name in ("command_helper", "user_file"):
        sys.modules.pop(name, None)


def saved(number=1):
    return om.bench.load(f"bench-my learner/report-{number}/report.npz")


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ([], ["Greedy"]),
        (["--set", "eta=2"], ["Greedy", "Soft(eta=2)"]),
        (["--grid", "eta=0.1,1"], ["Greedy", "Soft(eta=0.1)", "Soft(eta=1)"]),
        (["--tune", "eta=0.1,1", "--learner", "Soft"], ["Soft"]),
        (["--learner", "Soft(2)", "--learner", "Hedge"], ["Soft(2)", "Hedge"]),
    ],
)
def test_the_learners_of_a_file(bench, capsys, options, names):
    assert bench(*options) == 0
    assert saved().own == names and list(saved().problems) == ["own/mine"]
    assert ("Soft is passed over" in capsys.readouterr().out) == (not options)


def test_arguments_reach_the_constructor_and_reports_are_never_replaced(bench, capsys):
    assert bench("--learner", "Soft(eta=2)") == bench("--learner", "Hedge(eta=1)") == 0
    assert saved(1).frame().regret.tolist() == pytest.approx(saved(2).frame().regret.tolist())
    capsys.readouterr()
    assert main(["show", "bench-my learner/report-1"]) == 0
    assert "Soft(eta=2)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("true,false", [True, False]),
        ("1/4, inf, auto", [0.25, float("inf"), "auto"]),
        ("(1,2),(3,4)", [(1, 2), (3, 4)]),
    ],
)
def test_values_mean_what_they_say(bench, text, values):
    keeps = FILE.replace("HALF * self.eta * self.G", "self.G")
    assert bench("--learner", "Soft", "--grid", f"eta={text}", text=keeps) == 0
    made = [one["candidates"][""]["parameters"]["eta"] for one in saved().learners.values()]
    assert made == archive.plain(values)


def test_the_report_survives_its_printing(bench, monkeypatch):
    narrow = io.TextIOWrapper(io.BytesIO(), "ascii")
    monkeypatch.setattr(sys, "stdout", narrow)
    assert bench() == 0
    narrow.seek(0)
    assert "±" in narrow.read()

    class Closed(io.StringIO):
        def write(self, text):
            raise BrokenPipeError

    monkeypatch.setattr(sys, "stdout", Closed())
    bench()
    assert saved(2).own == ["Greedy"]


def test_show_finds_the_newest_report_and_two_sweeps_never_share_one(bench, capsys, monkeypatch):
    bench()
    with monkeypatch.context() as racing:
        racing.setattr(command, "_last_number", lambda out: 0)
        assert bench("--learner", "Hedge") == 0
    capsys.readouterr()
    assert main(["show", "bench-my learner"]) == 0
    assert "Hedge" in capsys.readouterr().out and saved(1).own == ["Greedy"]


def test_a_failed_export_never_hides_the_last_good_report(bench, capsys, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    bench()
    monkeypatch.setattr(om.bench.Report, "export", full_disk)
    capsys.readouterr()
    assert bench("--learner", "Hedge") == 2
    said = capsys.readouterr()
    assert "Hedge" in said.out and "No space left" in said.err
    assert sorted(path.name for path in Path("bench-my learner").iterdir()) == ["report-1", "work"]
    # What a kill in the middle of an export leaves.
    Path("bench-my learner/report-2").mkdir()
    Path("bench-my learner/report-2/runs.csv").touch()
    assert main(["show", "bench-my learner"]) == 0
    assert "Greedy" in capsys.readouterr().out


def test_the_back_end_reaches_the_sweep_and_its_absence_is_named(bench, capsys, monkeypatch):
    assert bench("--backend", "jax", "--learner", "Hedge", "--horizons", "10") == 0
    assert saved().settings["backend"] == "jax"
    monkeypatch.setitem(sys.modules, "jax", None)
    assert bench("--backend", "jax") == 2
    assert "pip install jax" in capsys.readouterr().err


def test_a_late_crash_keeps_the_rest_and_sets_the_exit_code(bench, capsys):
    assert bench(text=FILE.replace("+ observation.rewards", "+ 1 / (observation.t < 30)")) == 1
    said = " ".join(capsys.readouterr().out.split())
    assert "ZeroDivisionError: division by zero (my learner.py, line 13, in update)" in said
    assert set(saved().frame()["T"]) == {10}


@pytest.mark.parametrize(
    ("options", "text", "message"),
    [
        ([], "x = (", "SyntaxError"),
        ([], "import absent_module", "line 1"),
        ([], "import sys; sys.exit()", "__main__"),
        ([], "x = 1", "defines no subclass"),
        (["--learner", "Soft"], FILE, "missing a required argument: 'eta'"),
        (["--learner", "Hard"], FILE, "no class Hard"),
        (["--learner", "Soft(eta=x)"], FILE, "plain values"),
        (["--set", "eat=1"], FILE, "takes the argument 'eat'"),
        (["--grid", "eta=1,,2"], FILE, "is empty"),
        (["--out", "code/command_helper.py"], FILE, "command_helper.py is a file"),
        (["--set", "eta"], FILE, "NAME=VALUE"),
        (["--set", "eta=1", "--grid", "eta=1,2"], FILE, "twice"),
        (["--suite", "continuing-full-known"], FILE, "No learner got through"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_mistakes_get_a_message(bench, capsys, options, text, message):
    assert bench(*options, text=text) == 2
    assert message in capsys.readouterr().err
