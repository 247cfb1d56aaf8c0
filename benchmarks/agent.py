"""Time one decision of an `om.Agent`, act and learn, beside the same in river."""

from functools import partial
from typing import Any

import numpy as np
from river import bandit

import omdp_lib as om
from benchmarks.timing import seconds, table

STEPS = 2_000
GAMMA = 0.1


def river_loop(policy: Any, rewards: list[list[float]]) -> None:
    policy, arms = policy.clone(), list(range(len(rewards[0])))
    for r in rewards:
        arm = policy.pull(arms)
        policy.update(arm, r[arm])


def agent_loop(learner: om.Learner, rewards: list[list[float]]) -> None:
    agent = om.Agent(learner, n_actions=len(rewards[0]), feedback="bandit")
    for r in rewards:
        agent.learn(r[agent.act()])


def main() -> None:
    rows = []
    for learner, peer in [
        (om.Exp3(gamma=GAMMA), bandit.Exp3(gamma=GAMMA, seed=0)),
        (om.UCB(), bandit.UCB(delta=1, seed=0)),
    ]:
        for A in (3, 10, 100, 1000):
            rewards = np.random.default_rng(0).random((STEPS, A)).tolist()
            ours = seconds(partial(agent_loop, learner, rewards)) * 1e6 / STEPS
            theirs = seconds(partial(river_loop, peer, rewards)) * 1e6 / STEPS
            rows.append([learner.name, A, ours, theirs, theirs / ours])
    header = ["", "A", "om.Agent, µs", "river, µs", "river's time over ours"]
    table("One decision in your own loop", header, rows)


if __name__ == "__main__":
    main()
