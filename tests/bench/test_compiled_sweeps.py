"""Under JAX a sweep gives the same numbers, or says who could not be compiled."""

import pytest

import omdp_lib as om


class Branching(om.Exp3):
    def update(self, observation):
        if observation.t > 5:
            super().update(observation)


def sweep(learners, suites="bandits/coins", **options):
    usual = {"horizons": [40], "runs": 3, "baselines": (), "quiet": True, "backend": "jax"}
    return om.bench.sweep(learners, suites, **usual | options)


def test_the_back_ends_agree_and_keep_their_work_apart(tmp_path):
    plain, compiled, again = (
        sweep(om.Exp3, backend=backend, folder=tmp_path) for backend in ("numpy", "jax", "jax")
    )
    assert [report.settings["played"] for report in (plain, compiled, again)] == [1, 1, 0]
    for metric in ("regret", "realised_regret", "pseudo_regret", "switching_regret"):
        assert compiled.frame()[metric].tolist() == pytest.approx(plain.frame()[metric].tolist())
    assert "jax" in compiled.settings["versions"] and "jax" not in plain.settings["versions"]
    assert "compiling" in compiled.table().caption and "compil" not in plain.table().caption


def test_what_cannot_be_compiled_is_listed_and_has_no_numbers():
    report = sweep(om.Exp3, ["bandits/coins", "bandits/adaptive"], baselines=[Branching])
    assert set(zip(report.frame().learner, report.frame().instance, strict=True)) == {
        ("Exp3", "bandits-v1/coins")
    }
    reasons = report.left_out().set_index("learner").reason
    assert "if observation.t > 5" in reasons["Branching"] and "daptive" in reasons["Exp3"]
    assert not report.failures and "Branching (not compiled" in " ".join(str(report).split())
    for shown in (report.table(), report.chart()):
        assert "cannot be compiled: Branching" in shown.caption


def test_a_sweep_in_which_none_of_ones_own_compiles_is_refused():
    with pytest.raises(ValueError, match=r"(?s)Branching: not compiled.*if observation.t > 5"):
        sweep(Branching)
