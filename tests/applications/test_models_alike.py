"""What all five models have in common."""

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib import applications as apps

RNG = np.random.default_rng(0)
DATA = {
    apps.Inventory: RNG.uniform(60, 120, 20),
    apps.HybridCar: om.data.drive_cycle("us06"),
    apps.WindStorage: RNG.random((192, 2)),
    apps.Routing: RNG.random((9, 14)),
    apps.Portfolio: RNG.uniform(10, 11, (9, 2)),
}
GAMES = [(Model, s) for Model in DATA for s in ("episodic", "continuing") if hasattr(Model, s)]


@pytest.mark.parametrize(("Model", "setting"), GAMES)
def test_account_prices_the_results_of_its_own_model_only(Model, setting):
    model, twin = Model(data=DATA[Model]), Model(DATA[Model])
    problem = getattr(model, setting)("full", "known")
    learner = om.OREPS() if setting == "episodic" else om.Uniform()
    results = om.compare({"one": learner}, problem, runs=2, record=["state", "action"])
    result = results["one"]
    books = model.account(result)
    assert type(books).__name__ in apps.__all__
    stake = books.regret[-1, 0] / result.final_regret[0]
    assert books.regret == pytest.approx(stake * result.regret)
    assert books.bound == (pytest.approx(stake * result.bound) if setting == "episodic" else None)
    with pytest.raises(ValueError, match=f"this {Model.__name__} made"):
        twin.account(result)
    with pytest.raises(ValueError, match="one learner's Result"):
        model.account(results)


@pytest.mark.parametrize(("Model", "setting"), GAMES)
def test_assumptions_are_those_of_the_default_problems(Model, setting):
    model = Model(DATA[Model])
    mdp, found = getattr(model, setting)("full").mdp, model.assumptions()
    if setting == "episodic":
        assert found["episodic_alpha"] == mdp.alpha
    else:
        assert all(found[name] == getattr(mdp, name) for name in ("kappa", "mixing_time", "alpha"))


@pytest.mark.parametrize(("Model", "setting"), GAMES)
def test_feedback_is_always_stated_and_transitions_are_known(Model, setting):
    make = getattr(Model(DATA[Model]), setting)
    with pytest.raises(TypeError, match="feedback"):
        make()
    assert (make("bandit").feedback, make("bandit").transitions) == ("bandit", "known")


RULES = [
    (apps.Inventory, "continuing", lambda model: model.base_stock(3, reorder_at=1)),
    (apps.Inventory, "episodic", lambda model: model.tracker()),
    (apps.HybridCar, "episodic", lambda model: model.threshold()),
    (apps.WindStorage, "continuing", lambda model: model.greedy()),
    (apps.WindStorage, "episodic", lambda model: model.greedy()),
    (apps.Routing, "episodic", lambda model: model.link_state(every=2)),
    (apps.Portfolio, "experts", lambda model: om.Uniform()),
]


@pytest.mark.parametrize(("Model", "setting", "rule"), RULES)
def test_a_rule_played_once_for_all_runs_does_what_it_would_in_each(Model, setting, rule):
    model = Model(DATA[Model])
    problem = getattr(model, setting)("full")
    once = om.run(rule(model), problem, runs=3, record=["action"])
    each = om.run(rule(model), problem, runs=3, record=["action", "snapshot"])
    assert problem.adversary.shared and once.learner.deterministic
    assert np.array_equal(once.history["action"], each.history["action"])
    assert once.regret == pytest.approx(each.regret)
