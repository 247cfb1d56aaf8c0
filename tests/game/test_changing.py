"""The changing setting and its learner, against plain loops, enumeration and known values."""

import itertools
import tracemalloc

import numpy as np
import pytest

import omdp_lib as om
from omdp_lib.game.engine import environment, loop
from omdp_lib.game.settings import changing, dynamics


def drawn(seed, T=12, X=3, A=2, N=3):
    rng = np.random.default_rng(seed)
    P = rng.dirichlet(np.full(X, 0.5), (T, X, A))
    return P, rng.random((T, X, A)), rng.dirichlet(np.full(A, 0.3), (N, X))


def earned(P, r, sequence, start=0):
    nu, each = np.eye(P.shape[1])[start], []
    for P_t, r_t, pi in zip(P, r, sequence, strict=True):
        each.append(nu @ (pi * r_t).sum(1))
        nu = nu @ np.einsum("xa,xay->xy", pi, P_t)
    return np.array(each)


@pytest.mark.parametrize("seed", range(3))
def test_the_comparator_is_the_best_policy_of_each_prefix(seed, monkeypatch):
    monkeypatch.setattr(environment, "BLOCK_ROUNDS", 5)
    P, r, policies = drawn(seed)
    best = np.max([earned(P, r, [pi] * 12, 1).cumsum() for pi in policies], axis=0)
    for transitions in (P, lambda t: P[t]):
        result = om.run(om.Uniform(), om.Changing(transitions, r, policies, start=1), runs=2)
        assert np.allclose(result.regret + result.reward, best[:, None])


def test_the_default_class_is_every_deterministic_policy():
    P, r, _ = drawn(0)
    every = [np.eye(2)[list(a)] for a in itertools.product((0, 1), repeat=3)]
    result = om.run(om.Uniform(), om.Changing(P, r))
    best = max(earned(P, r, [pi] * 12).sum() for pi in every)
    assert np.isclose(result.final_regret + result.reward[-1], best)


@pytest.mark.parametrize("seed", range(4))
def test_kappa_is_the_largest_distance_between_rows(seed, monkeypatch):
    P, r, policies = drawn(seed, X=5)
    P = 0.7 * P + 0.3 / 5
    if seed % 2:
        policies = np.eye(2)[policies.argmax(-1)]
    chains = np.einsum("nxa,txay->tnxy", policies, P)
    kappa = np.abs(chains[:, :, None] - chains[:, :, :, None]).sum(-1).max() / 2
    assert np.isclose(om.Changing(P, r, policies).kappa, kappa)
    monkeypatch.setattr(dynamics, "MAX_COMPARISONS", 0)
    assert kappa - 1e-12 <= om.Changing(P, r, policies).kappa <= 0.7 + 1e-12


@pytest.mark.parametrize("stay", [0, 0.6])
@pytest.mark.parametrize("N", [1, 2, 12])
def test_kappa_is_exact_where_the_bounds_spare_most_pairs(stay, N, monkeypatch):
    P, r, policies = drawn(N, T=30, X=20, N=N)
    P, policies = stay * np.eye(20)[:, None] + (1 - stay) * P, np.eye(2)[policies.argmax(-1)]
    monkeypatch.setattr(dynamics.Dynamics, "spans", lambda *_: [(0, 1), (1, 9), (9, 30)])
    chains = np.einsum("nxa,txay->tnxy", policies, P)
    kappa = np.abs(chains[:, :, None] - chains[:, :, :, None]).sum(-1).max() / 2
    assert abs(om.Changing(P, r, policies).kappa - kappa) < 1e-12
    monkeypatch.setattr(dynamics, "MAX_COMPARISONS", 500)
    assert kappa - 1e-12 <= om.Changing(P, r, policies).kappa < 1


@pytest.mark.parametrize(
    ("policies", "message"),
    [([0, 1, 0], "class of one"), ({"a": [0, 1, 0]}, "mapping"), (np.array(3), "at least one")],
)
def test_a_class_that_is_no_list_of_policies_is_refused(policies, message):
    with pytest.raises(ValueError, match=message):
        om.Changing(*drawn(0)[:2], policies)


@pytest.mark.parametrize("redraw", [False, True])
def test_the_exact_regret_is_the_mean_over_all_sequences_of_policies(redraw, monkeypatch):
    monkeypatch.setattr(dynamics.Dynamics, "spans", lambda *_: [(0, 2), (2, 5)])
    P, r, policies = drawn(1, T=5)
    r_bar = np.array([earned(P, r, [pi] * 5) for pi in policies]).T
    w = np.exp(-1.5 * (np.cumsum(1 - r_bar, axis=0) - (1 - r_bar)))
    p, total, switches = w / w.sum(1, keepdims=True), 0, 0
    for s in itertools.product(range(3), repeat=5):
        chance = 1 / 3
        for t in range(4):
            keep = 0 if redraw else w[t + 1, s[t]] / w[t, s[t]]
            chance *= keep * (s[t + 1] == s[t]) + (1 - keep) * p[t + 1, s[t + 1]]
        total += chance * earned(P, r, policies[list(s)]).cumsum()
        switches += chance * np.count_nonzero(np.diff(s))
    exact = om.exact_regret(om.PolicyDartboard(eta=1.5, redraw=redraw), om.Changing(P, r, policies))
    assert np.allclose(exact.regret, r_bar.cumsum(0).max(1) - total)
    assert np.allclose(exact.regret, exact.choosing + exact.lag)
    assert np.isclose(exact.switches[-1], switches)
    assert np.allclose(exact.law[:-1], p[1:])
    assert np.allclose(exact.joint.sum(1), exact.law[-1])


@pytest.mark.parametrize("redraw", [False, True])
def test_simulation_agrees_with_the_exact_regret(redraw):
    problem, learner = om.Changing(*drawn(2)), om.PolicyDartboard(eta=1.0, redraw=redraw)
    exact, result = om.exact_regret(learner, problem), om.run(learner, problem, runs=20_000)
    for regret in (result.regret, result.realised_regret):
        error = regret.std(1) / np.sqrt(20_000)
        assert (np.abs(regret.mean(1) - exact.regret) <= 4.5 * error + 1e-9).all()


@pytest.mark.parametrize("redraw", [False, True])
def test_blocks_tables_and_single_rounds_take_the_same_walk(redraw, monkeypatch):
    monkeypatch.setattr(environment, "BLOCK_ROUNDS", 7)
    P, r, policies = drawn(3, T=40)
    problem = om.Changing(lambda t: P[t], r, policies)

    def states(*more):
        learner = om.PolicyDartboard(eta=1.0, redraw=redraw)
        return om.run(learner, problem, 4, record=("state", *more)).history["state"]

    tabulated, single = states(), states("snapshot")
    monkeypatch.setattr(changing, "MAX_TABULATED", 0)
    assert (tabulated == single).all() and (states() == single).all()


def test_a_learner_for_one_run_sees_each_round_only_after_it():
    P, r, policies = drawn(0)

    class Watcher(om.Learner):
        def start(self, task):
            self.seen = []
            for name in ("kappa", "mdp"):
                with pytest.raises(om.SettingError, match=name):
                    getattr(task, name)

        def act(self):
            return policies[0]

        def update(self, observation):
            self.seen.append(observation.transitions)
            assert observation.t == len(self.seen)

    assert np.allclose(om.run(Watcher(), om.Changing(P, r, policies), runs=2).learner.seen, P)


def test_the_two_shores_have_their_reference_values():
    lake = om.instances.two_shores(1000)
    exact = om.exact_regret(om.PolicyDartboard(), lake)
    assert np.allclose(1000 - exact.totals[-1], [219.84, 220.64])
    assert exact.regret[-1] == pytest.approx(2.156627, abs=1e-6)
    fresh = om.exact_regret(om.PolicyDartboard(redraw=True), lake)
    assert fresh.regret[-1] == pytest.approx(274.877, abs=1e-3)
    assert lake.mixing_time == 0
    assert om.run(om.PolicyDartboard(), lake).bound == pytest.approx(55.946, abs=1e-3)


@pytest.mark.parametrize(("tau", "N"), [(0, 2), (0.5, 1), (3, 5), (100, 16)])
def test_the_fishing_spots_have_the_mixing_time_asked_for(tau, N):
    problem = om.instances.fishing_spots(60, tau, N)
    assert problem.mixing_time == pytest.approx(tau) and problem.policies.shape[-1] == N


def test_the_climate_moves_from_one_fire_model_to_the_other():
    P = om.instances.shifting_climate(12, dry_by=10).dynamics.block(0, 12)
    wet, dry = (om.instances.fire(0.05, old_habitat=q).expect(np.eye(91)) for q in (0.8, 0.3))
    assert np.allclose(P[[0, 5, 11]], [wet, (wet + dry) / 2, dry])


def test_there_is_no_bound_outside_the_theorem():
    P, r, policies = drawn(0)
    adaptive = om.Changing(P, om.Adaptive(lambda past: r[past.t - 1], 12, (3, 2)), policies)
    assert om.run(om.PolicyDartboard(), om.Changing(P, r, policies)).bound_kind == "expected"
    assert om.run(om.PolicyDartboard(redraw=True), om.Changing(P, r, policies)).bound is None
    assert om.run(om.PolicyDartboard(), adaptive).bound is None
    assert om.run(om.PolicyDartboard(), om.instances.shifting_climate(5)).bound is None
    with pytest.raises(ValueError, match="adaptive"):
        om.exact_regret(om.PolicyDartboard(), adaptive)


def test_memory_does_not_grow_with_the_horizon(monkeypatch):
    monkeypatch.setattr(loop, "EARLY_REPORTS", ())  # so that the short game plays whole blocks

    def peak(T):
        problem = om.instances.shifting_climate(T)
        tracemalloc.start()
        om.run(om.PolicyDartboard(), problem)
        om.exact_regret(om.PolicyDartboard(), problem)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(600) < 1.5 * peak(150)


def test_redrawing_passes_the_checker():
    assert om.check_learner(om.PolicyDartboard(redraw=True)).settings == (
        "changing, full feedback",
    )


def test_full_feedback_does_not_pass_for_bandit_feedback():
    class Greedy(om.Learner):
        def start(self, task):
            self.r = np.zeros((task.n_states, task.n_actions))

        def act(self):
            return om.leaders(self.r, axis=1)

        def update(self, observation):
            self.r = self.r + observation.rewards

    with pytest.raises(ValueError, match="Greedy fails"):
        om.check_learner(Greedy, feedback="bandit")


def test_bad_input_is_named():
    P, r, _ = drawn(0)
    leaky = P.copy()
    leaky[7, 1, 0] /= 2
    cases = {
        r"transitions\[7, 1, 0, :\] sums to 0.5": lambda: om.Changing(leaky, r),
        r"transitions has shape \(11,": lambda: om.Changing(P[1:], r),
        r"transitions\(arange\(0, 1\)\) has shape": lambda: om.Changing(lambda t: P[0], r),
        r"\[7, 1, 0, :\] sums": lambda: om.run(om.Uniform(), om.Changing(lambda t: leaky[t], r)),
        r"rewards\[0, 0, 0\]": lambda: om.Changing(P, r + 1),
        r"policies\[1\]\[2\] is 2": lambda: om.Changing(P, r, [[0, 0, 0], [0, 1, 2]]),
        "at least one policy": lambda: om.Changing(P, r, []),
        "start is 3": lambda: om.Changing(P, r, start=3),
        r"2\^40": lambda: om.Changing(P, np.zeros((12, 40, 2))),
        "redraw is 1": lambda: om.PolicyDartboard(redraw=1),
        "must be an om.PolicyDartboard": lambda: om.exact_regret(om.Hedge(), om.Changing(P, r)),
        "GiB": lambda: om.instances.fishing_spots(10, n_policies=2**20),
    }
    for message, call in cases.items():
        with pytest.raises(ValueError, match=message):
            call()


def test_a_block_of_rounds_may_come_with_its_transitions():
    class Reader(om.Learner):
        batched = reads_transitions = True

        def start(self, task):
            self.seen = []

        def act_block(self, rewards, transitions):
            self.seen.append(transitions)
            return np.full(rewards.shape, 0.5)

    P = np.random.default_rng(0).dirichlet(np.ones(2), (40, 2, 2))
    learner = om.run(Reader(), om.Changing(P, np.zeros((40, 2, 2)))).learner
    np.testing.assert_allclose(np.concatenate(learner.seen), P)
