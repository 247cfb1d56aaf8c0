"""Imported toy-text environments, against play in the environments themselves."""

import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers

import omdp_lib as om
from omdp_lib.interop import from_gymnasium

TAXI = next(name for name in ("Taxi-v4", "Taxi-v3") if name in gymnasium.registry)
ENVS = {
    "lake": ("FrozenLake-v1", {}, 25),
    "two starts": ("FrozenLake-v1", {"desc": ["SFH", "FFF", "HSG"]}, 6),
    "cliff": ("CliffWalkingSlippery-v1", {}, 20),
    "taxi": (TAXI, {"is_rainy": True}, 16),
}


@pytest.fixture(scope="module", params=ENVS)
def case(request):
    name, options, horizon = ENVS[request.param]
    env = gymnasium.make(name, **options)
    return env.unwrapped, from_gymnasium(env), horizon


def returns(env, policy, episodes, discount=1.0):
    """Play policy[step, x, a] in the real environment."""
    rng, cdf, totals = np.random.default_rng(0), policy.cumsum(-1), np.zeros(episodes)
    env.reset(seed=0)
    for k in range(episodes):
        x, _ = env.reset()
        for step, table in enumerate(cdf):
            x, reward, terminated, _, _ = env.step(int(table[x].searchsorted(rng.random())))
            totals[k] += discount**step * reward
            if terminated:
                break
    return totals


def assert_mean(samples, mean):
    assert abs(samples.mean() - mean) <= 4 * samples.std() / len(samples) ** 0.5 + 1e-3


class Table(gymnasium.Env):
    def __init__(self, P):
        self.P, self.initial_state_distrib = P, np.eye(len(P))[0]
        self.observation_space, self.action_space = spaces.Discrete(len(P)), spaces.Discrete(1)


def test_discounted_values_are_earned(case):
    env, model, _ = case
    best = model.solve(discount=0.8)
    policy = np.broadcast_to(best.policy, (45, *best.policy.shape))
    assert_mean(returns(env, policy, 250, 0.8), best.value)


def test_the_unrolled_problem_pays_what_the_environment_does(case):
    env, model, horizon = case
    layers, problem = model.unroll(horizon), model.episodic(1, horizon)
    best = layers.mdp.solve(layers.spread(model.unit_rewards))
    value = model.solve(horizon=horizon).value
    assert model.scale.to_source(best.value, horizon) == pytest.approx(value)

    sloppy = 0.9 * best.policy + 0.1 / model.mdp.n_actions
    result = om.run(om.Fixed(sloppy), problem)
    earned = model.scale.to_source(result.reward[-1, 0], horizon)
    assert_mean(returns(env, layers.by_step(sloppy), 400), earned)
    assert result.final_regret[0] * model.scale.span == pytest.approx(value - earned)


def test_the_gain_is_earned_with_restarts(case):
    env, model, _ = case
    best = model.solve()
    actions, rewards = best.policy.argmax(1), np.zeros(6000)
    x, _ = env.reset(seed=0)
    for t in range(len(rewards)):
        x, rewards[t], terminated, _, _ = env.step(int(actions[x]))
        if terminated:
            x, _ = env.reset()
    assert_mean(rewards.reshape(20, -1).mean(1), best.gain)

    result = om.run(om.Fixed(np.eye(model.mdp.n_actions)[actions]), model.continuing(1500))
    low, high = result.bracket
    assert low[-1, 0] == pytest.approx(0, abs=1e-6)
    planned = model.restarting.mdp.solve(model.restarting.unit_rewards, horizon=1500).value
    assert high[-1, 0] + result.reward[-1, 0] == pytest.approx(planned, rel=1e-11)
    assert model.scale.to_source(result.reward[-1, 0] / 1500) == pytest.approx(best.gain, abs=0.01)


def test_known_optima():
    lake = from_gymnasium("FrozenLake-v1")
    assert round(lake.solve(horizon=lake.time_limit).value, 2) == 0.74  # Gymnasium's registry
    assert from_gymnasium("CliffWalking-v1").solve(horizon=50).value == -13  # up, 11 right, down


@pytest.mark.parametrize(
    ("name", "options", "value", "most_steps"),
    [
        ("CliffWalking-v1", {}, -13, 13),
        ("FrozenLake-v1", {"is_slippery": False}, 1, 6),
        ("FrozenLake-v1", {}, 14 / 17, None),
        ("FrozenLake-v1", {"map_name": "8x8"}, 1, None),
        (TAXI, {}, 7.93, 18),
    ],
)
def test_the_total_reward_of_an_episode(name, options, value, most_steps):
    model = from_gymnasium(gymnasium.make(name, **options))
    best = model.solve(discount=1)
    assert best.value == pytest.approx(value)
    for policy in best.policy, best.policy.argmax(1):
        earned = model.mdp.evaluate(policy, model.rewards, horizon=most_steps or 5000)
        assert model.initial @ earned.v[0] == pytest.approx(value)


def test_termination_belongs_to_the_step_and_not_to_the_state():
    model = from_gymnasium(Table([[[(0.25, 0, 4, True), (0.5, 0, 0, False), (0.25, 0, 4, False)]]]))
    assert model.mdp.P[:, 0].tolist() == [[0.75, 0.25], [0, 1]]
    assert model.solve(discount=0.8).value == pytest.approx(2 / (1 - 0.8 * 0.75))
    assert model.solve().gain == pytest.approx(2)


def test_wrappers_that_only_watch_change_nothing():
    env = wrappers.RecordEpisodeStatistics(gymnasium.make("FrozenLake-v1", max_episode_steps=7))
    wrapped, bare = from_gymnasium(env), from_gymnasium(env.unwrapped, start=4)
    assert np.array_equal(wrapped.mdp.P, bare.mdp.P)
    assert (wrapped.time_limit, bare.time_limit, bare.mdp.start) == (7, None, 4)


def test_problems_can_be_sent_to_another_process():
    problem = from_gymnasium("FrozenLake-v1").episodic(5, 8)
    a, b = (om.run(om.Uniform(), p) for p in (problem, pickle.loads(pickle.dumps(problem))))
    assert a.final_regret == b.final_regret > 0


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "Blackjack-v1", "BlackjackEnv has no table"),
        (lambda: "CartPole-v1", "CartPoleEnv has no table"),
        (lambda: gymnasium.make(TAXI, fickle_passenger=True), "fickle_passenger"),
        (lambda: wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), abs), "TransformReward"),
        (lambda: gymnasium.make_vec("FrozenLake-v1"), "one Gymnasium environment"),
        (lambda: Table([[[(0.5, 0, 0, False)]]]), r"env.P\[0\]\[0\].* sums to 0.5"),
        (lambda: Table([[[(1, 3, 0, False)]]]), r"next state in env.P\[0\]\[0\] is 3"),
        (lambda: Table([[[(1, 0, np.nan, False)]]]), r"env.P\[0\]\[0\].* is nan"),
        (lambda: Table([{}]), r"env.P\[0\]\[0\] is missing"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(ValueError, match=message):
        from_gymnasium(make())


def test_gymnasium_is_optional():
    code = (
        "import sys; sys.modules['gymnasium'] = sys.modules['scipy'] = None\n"
        "import omdp_lib as om\n"
        "om.interop.to_gymnasium(om.Experts([[0, 1]]))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install gymnasium" in done.stderr.splitlines()[-1]
