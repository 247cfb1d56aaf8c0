"""The numbers are the same in this process, in loky's, in spawned ones and on a Dask cluster."""

import multiprocessing
import sys
import threading
from contextlib import contextmanager

import joblib
import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.game.engine.by_value import is_installed

NOTEBOOK = """
import functools
import numpy as np
import omdp_lib as om
import bench_neighbour

RATE = 0.3

@functools.cache
def one(n):
    return one(n - 1) if n else 1

class Mine(om.Learner):
    @functools.cached_property
    def unit(self):
        return one(2)
    def start(self, task):
        self.G = task.rng.random(task.shape)
    def act(self):
        from bench_neighbour import late
        return bench_neighbour.law(self.unit * RATE * late(self.G))
    def update(self, observation):
        self.G = self.G + observation.rewards
"""
NEIGHBOUR = """
import numpy as np
def late(G):
    return G
def law(z):
    return np.exp(z) / np.exp(z).sum(-1, keepdims=True)
"""


@pytest.fixture
def notebook(tmp_path, monkeypatch):
    """The namespace of a notebook that imports a file beside it."""
    (tmp_path / "bench_neighbour.py").write_text(NEIGHBOUR)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "__main__"}
    exec(NOTEBOOK, names)
    yield names
    del sys.modules["bench_neighbour"]


@contextmanager
def backend(name):
    if name == "dask":
        from distributed import Client, LocalCluster

        local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
        with (
            LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
            Client(cluster),
            joblib.parallel_config("dask"),
        ):
            yield
    elif name == "spawn":
        with joblib.parallel_config("multiprocessing", context=multiprocessing.get_context(name)):
            yield
    else:
        with joblib.parallel_config(name):
            yield


def numbers(Mine, n_jobs):
    tuned = om.bench.Tuned(om.Hedge, eta=[0.1, 1])
    suites = ["experts/adaptive", "changing/two shores"]
    options = {"horizons": [20, 40], "runs": 5, "baselines": [tuned], "quiet": True}
    frame = om.bench.sweep(Mine, suites, n_jobs=n_jobs, **options).frame()
    problem = om.Episodic(*om.instances.episodic_lower_bound(30))
    learners = {"O-REPS": om.OREPS(), "Uniform": om.Uniform(), "FPOP": om.FPOP()}
    results = om.compare(learners, problem, 3, 7, ["action"], n_jobs)
    assert list(results) == list(learners) and results["FPOP"].problem is problem
    kept = [(r.regret.tolist(), r.history["action"].tolist(), r.bound) for r in results.values()]
    return frame.to_csv(), kept


@pytest.mark.parametrize("name", ["loky", "threading", "spawn", "dask"])
def test_the_numbers_do_not_depend_on_the_workers(name, notebook):
    alone = numbers(notebook["Mine"], 1)
    with backend(name):
        assert numbers(notebook["Mine"], 2) == alone


def test_a_class_that_has_been_to_the_workers_still_follows_its_notebook(notebook):
    learners = {"mine": notebook["Mine"](), "Hedge": om.Hedge()}
    problem = om.Experts(om.instances.coins(30))
    first = om.compare(learners, problem, n_jobs=2)["mine"]
    assert type(first.learner) is notebook["Mine"]
    notebook["RATE"] = 0
    uniform = om.run(om.Uniform(), problem).regret
    for n_jobs in (1, 2):
        assert om.compare(learners, problem, n_jobs=n_jobs)["mine"].regret == pytest.approx(uniform)
    assert not np.allclose(first.regret, uniform)


def test_errors_come_back_as_they_are():
    bandit = om.Experts(om.instances.coins(5), "bandit")
    with pytest.raises(om.SettingError, match=r"^b: observation\.rewards"):
        om.compare({"a": om.Exp3(), "b": om.Hedge()}, bandit, n_jobs=2)
    locked = om.Exp3()
    locked.lock = threading.Lock()
    with pytest.raises(ValueError, match="cannot be sent to other processes"):
        om.compare({"a": om.Exp3(), "b": locked}, bandit, n_jobs=2)


def test_only_the_callers_own_files_count_as_local(tmp_path):
    record = tmp_path / "target" / "pack-1.0.dist-info" / "RECORD"
    record.parent.mkdir(parents=True)
    record.write_text("pack/__init__.py,sha256=x,1\nsingle.py,,\n../../bin/tool,,\n")
    installed = ["target/pack/sub/a.py", "target/single.py", "spack/lib/site-packages/b.py"]
    own = ["target/mine.py", "target/package/__init__.py", "pack/a.py"]
    assert [name for name in installed + own if is_installed(str(tmp_path / name))] == installed
    assert is_installed(threading.__file__) and not is_installed(__file__)


def test_workers_get_the_present_version_of_a_module_that_a_method_imports(notebook):
    learners = {"mine": notebook["Mine"](), "Hedge": om.Hedge()}
    problem = om.Experts(om.instances.coins(30))
    om.compare(learners, problem, n_jobs=2)
    exec("def late(G): return 0 * G", vars(notebook["bench_neighbour"]))
    uniform = om.run(om.Uniform(), problem).regret
    assert om.compare(learners, problem, n_jobs=2)["mine"].regret == pytest.approx(uniform)
