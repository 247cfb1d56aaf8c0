"""A call that is refused names its cause, and leaves the agent as it was."""

import random
from collections import Counter, deque

import gymnasium
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import omdp_lib as om
from tests.agent.games import CASES, MDPS, T

TABLE = np.full((6, 3), 0.5)


def contents(agent, path):
    agent.save(path)
    with np.load(path) as members:
        return {name: members[name].tobytes() for name in members}


@pytest.mark.parametrize(
    ("name", "calls", "call", "cause"),
    [
        ("Exp3", 4, lambda a: a.learn(0.5), "learn is out of turn"),
        ("Exp3", 5, lambda a: a.act(), "act is out of turn"),
        ("Exp3", 2 * T, lambda a: a.act(), "played all T=16 rounds"),
        ("Exp3", 4, lambda a: a.act(0), "state is 0, but the agent was made without"),
        ("Exp3", 5, lambda a: a.learn(0.5, 0), "next_state is 0, but the agent was made without"),
        ("Exp3", 5, lambda a: a.learn(100), r"reward is 100.0, but .* rewards=\(0.0, 1.0\)"),
        ("Exp3", 5, lambda a: a.learn(-1e-9), "reward is -1e-09"),
        ("Exp3", 5, lambda a: a.learn(np.nan), "reward is nan"),
        ("Exp3", 5, lambda a: a.learn(np.ma.masked), "reward is nan"),
        ("Exp3", 5, lambda a: a.learn(pd.NA), "real numbers"),
        ("Exp3", 5, lambda a: a.learn("0.5"), "real numbers"),
        ("Exp3", 5, lambda a: a.learn(), "reward is missing"),
        ("Exp3", 5, lambda a: a.learn([0, 1, 0]), r"shape \(3,\), .* takes one number"),
        ("FPL", 5, lambda a: a.learn(0.5), r"is 0.5, .* takes rewards\[a\] of shape \(3,\)"),
        ("FPL", 5, lambda a: a.learn([0, 1]), r"has shape \(2,\)"),
        ("FPL", 5, lambda a: a.learn([0, np.nan, 1]), r"rewards\[1\] is nan"),
        ("FPL", 5, lambda a: a.learn([0, 1, np.inf]), r"rewards\[2\] is inf"),
        ("FPL", 5, lambda a: a.learn(pd.Series([0, 1, 1], [2, 0, 1])), "out of order"),
        ("FPL", 5, lambda a: a.learn(pd.Series([0, 1, 1], list("bca"))), "has the labels"),
        ("UCRL2", 4, lambda a: a.act(), "state is None"),
        ("UCRL2", 4, lambda a: a.act(3), "state is 3, but .* from 0 to 2"),
        ("UCRL2", 4, lambda a: a.act((a.notes["state"] + 1) % 3), "the last step led to state"),
        ("UCRL2", 5, lambda a: a.learn(0.5), "next_state is None"),
        ("UCRL2", 5, lambda a: a.learn(0.5, -1), "next_state is -1"),
        ("UCRL2", 5, lambda a: a.learn(0.5, 1.5), "next_state is 1.5"),
        ("UCRL2", 5, lambda a: a.learn(0.5, 1, True), "a continuing problem never ends"),
        ("PolicyExp3-ring", 1, lambda a: a.learn(0.5, 2), "in state 0 cannot lead there"),
        ("PathExp3", 1, lambda a: a.learn(0.5, 1 + (a.action + 1) % 3), "cannot lead there"),
        ("UOBREPS", 6, lambda a: a.act(1), "no episode begins there"),
        ("UOBREPS", 7, lambda a: a.learn(0.5, 4), "next_state is 4, .* cannot lead there"),
        ("UOBREPS", 7, lambda a: a.learn(0.5, 1, True), "cannot end the episode"),
        ("UOBREPS", 7, lambda a: a.learn(0.5, 1, "no"), "terminated is 'no'"),
        ("UOBREPS", 11, lambda a: a.learn(0.5, 2), "next_state is 2"),
        ("UOBREPS", 11, lambda a: a.learn(2), "reward is 2.0"),
        ("OREPS", 7, lambda a: a.learn(TABLE, 1), "come with its last step"),
        ("OREPS", 11, lambda a: a.learn(), "rewards is missing"),
        ("OREPS", 11, lambda a: a.learn(TABLE.T), r"rewards\[x, a\] of shape \(6, 3\)"),
        ("OREPS", 11, lambda a: a.learn(pd.DataFrame(TABLE)[::-1]), "out of order"),
    ],
)
def test_a_bad_call_changes_nothing(name, calls, call, cause, tmp_path):
    agent = CASES[name].agent()
    for _ in range(calls):
        CASES[name].call(agent)
    before = contents(agent, tmp_path / "agent")
    with pytest.raises(ValueError, match=cause):
        call(agent)
    assert contents(agent, tmp_path / "agent") == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "n_actions is None"),
        ({"n_actions": 2, "steps": 3}, "n_states is None"),
        ({"n_actions": 2, "T": 0}, "T is 0"),
        ({"n_actions": 2, "feedback": "some"}, "feedback is 'some'"),
        ({"n_actions": 2, "losses": (5, 5)}, r"losses is \(5, 5\)"),
        ({"n_actions": 2, "rewards": [0, 1, 2]}, "low, high"),
        ({"n_actions": 2, "rewards": (0, np.inf)}, r"rewards\[1\] is inf"),
        ({"n_actions": 2, "rewards": (0, 1), "losses": (0, 1)}, "both given"),
        ({"n_actions": 2, "n_states": 2, "switching_cost": 1}, "switching_cost is 1.0"),
        ({"n_actions": 2, "layers": [2, 2]}, r"layers\[0\] is 2"),
        ({"n_actions": 2, "layers": 3}, "layers is 3"),
        ({"n_actions": 2, "layers": [1, 2], "steps": 2}, "layers already settles it"),
        ({"n_actions": 2, "mdp": MDPS["ring"]}, "mdp already settles it"),
        ({"mdp": MDPS["tree"], "steps": 2}, "LayeredMDP already settles it"),
        ({"mdp": np.eye(2)}, "mdp has type ndarray"),
        ({"n_actions": 10, "n_states": 10**9, "steps": 1000}, "of memory"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        om.Agent(om.Uniform(), **arguments)


def test_a_known_environment_refuses_what_its_table_rules_out():
    lake = om.interop.from_gymnasium(gymnasium.make("FrozenLake-v1", is_slippery=False))
    down = om.Fixed(np.eye(4)[np.ones(lake.unroll(5).mdp.n_states, int)])
    agent = om.Agent(down, mdp=lake, steps=5, feedback="bandit")
    agent.act(0)
    with pytest.raises(ValueError, match="action 1 in state 0 cannot end the episode"):
        agent.learn(0, 4, True)
    agent.learn(0, 4), agent.act(4), agent.learn(0, 8), agent.act(8)
    with pytest.raises(ValueError, match="cannot lead there without terminating"):
        agent.learn(0, 12)  # a hole
    agent.learn(0, 12, np.True_)
    assert (agent.rounds, agent.step) == (1, 0)


def test_an_impossible_move_is_refused_in_a_sparse_mdp():
    cliff = om.interop.from_gymnasium("CliffWalking-v1")
    mdp = om.MDP(sparse.csr_array(cliff.mdp.P.reshape(-1, 49)))
    agent = om.Agent(om.Fixed(np.eye(4)[np.zeros(49, int)]), mdp=mdp, feedback="bandit")
    agent.act(36)
    with pytest.raises(ValueError, match="cannot lead there"):
        agent.learn(0, 25)
    agent.learn(0, 24)


class Tally:
    __slots__ = ("count", "rng")


class Fragile(om.Learner):
    """It changes all that it has, and fails only then, as `faults` says."""

    faults = ()

    def start(self, task):
        self.rng, self.totals = task.rng, np.zeros(task.shape)
        self.first, self.seen, self.recent = self.totals[..., :1], [], deque(maxlen=2)
        self.counts, self.tally, self.dice = Counter(), Tally(), (random.Random(0), {1})
        self.tally.count, self.tally.rng = 0, task.rng

    def act(self):
        if "act" in self.faults:
            raise KeyboardInterrupt
        return om.softmax(np.sin(self.totals), axis=-1) * (np.nan if "law" in self.faults else 1)

    def update(self, observation):
        self.seen.append(np.sum(observation.action))
        self.recent.append(self.rng.spawn(1)[0].random() + self.tally.rng.random())
        self.counts[observation.t % 2] += 1
        self.tally.count += 1
        self.dice[1].add(len(self.dice[1]) + 1)
        self.late = getattr(self, "late", 0) + self.dice[0].random() + self.rng.random()
        self.first += sum(self.seen) + sum(self.recent) + self.counts[0] + self.tally.count
        self.first += self.late + len(self.dice[1])
        if "update" in self.faults:
            raise ZeroDivisionError


@pytest.mark.parametrize(
    ("fault", "error"),
    [("update", ZeroDivisionError), ("act", KeyboardInterrupt), ("law", ValueError)],
)
def test_a_learner_that_fails_half_way_is_put_back(fault, error, monkeypatch):
    sizes = {"n_states": 2, "n_actions": 3, "steps": 4, "feedback": "bandit"}
    agent, twin = om.Agent(Fragile(), **sizes), om.Agent(Fragile(), **sizes)
    for _ in range(6):
        assert agent.act(1) == twin.act(1)
        with monkeypatch.context() as patch, pytest.raises(error):
            patch.setattr(Fragile, "faults", [fault])
            agent.learn(0.5, terminated=True)
        agent.learn(0.5, terminated=True), twin.learn(0.5, terminated=True)
        np.testing.assert_array_equal(agent.policy, twin.policy)
    assert agent.policy.std() > 0.01


@pytest.mark.parametrize("name", CASES)
def test_every_learner_is_put_back(name, monkeypatch, tmp_path):
    case = CASES[name]
    agent, kind = case.agent(), type(case.learner)
    update, fail = kind.update, []

    def failing(self, observation):
        update(self, observation)
        if fail:
            raise OSError(fail.pop())

    monkeypatch.setattr(kind, "update", failing)
    while agent.rounds < 5:
        fail[:] = ["once"]
        try:
            case.call(agent)
        except OSError:
            case.call(agent)
    fail.clear()
    twin = case.agent()
    while twin.rounds < 5:
        case.call(twin)
    assert contents(agent, tmp_path / "agent") == contents(twin, tmp_path / "twin")


def test_cancel_gives_up_an_action_or_an_episode():
    for name, calls, state in [("Exp3", 5, None), ("UOBREPS", 9, 0), ("UCRL2", 5, 2)]:
        agent = CASES[name].agent()
        for _ in range(calls):
            CASES[name].call(agent)
        rounds, policy = agent.rounds, agent.policy
        agent.cancel()
        assert (agent.action, agent.step, agent.rounds) == (None, 0, rounds)
        assert agent.act(state) == agent.action
        np.testing.assert_array_equal(agent.policy, policy)


def test_the_callers_learner_and_arrays_are_not_shared():
    learner, row = om.FollowTheLeader(), np.array([0.0, 1.0])
    agent = om.Agent(learner, n_actions=2)
    agent.act(), agent.learn(row)
    row[:], agent.policy[:] = 7, 7
    assert agent.policy.tolist() == [0, 1] == agent.learner.G[:, 0].tolist()
    assert not hasattr(learner, "G")
