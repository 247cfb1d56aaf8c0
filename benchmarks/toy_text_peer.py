"""Time rlberry's UCBVI, inside that package's own environment.

It reads the model as JSON from standard input, and prints the seconds for T episodes.
"""

import contextlib
import json
import sys
import time

import numpy as np


def main() -> None:
    """Play one run, after a few episodes in which numba compiles."""
    job = json.load(sys.stdin)
    r = np.array(job["r"])
    P = np.zeros((r.size, len(r)))
    P[job["pairs"], job["to"]] = job["p"]
    with contextlib.redirect_stdout(sys.stderr):
        from numba import njit
        from rlberry.envs.finite_mdp import FiniteMDP
        from rlberry_scool.agents import UCBVIAgent
        from rlberry_scool.agents.ucbvi import ucbvi

        # As released these loops are plain Python, and an episode of Taxi takes seconds.
        for name in ("backward_induction_reward_sd", "backward_induction_in_place"):
            setattr(ucbvi, name, njit(getattr(ucbvi, name)))
        env = FiniteMDP(r, P.reshape(*r.shape, -1), np.array(job["initial"]))
        agent = UCBVIAgent(env, horizon=job["steps"], seeder=0)
        agent.set_writer(None)
        agent.fit(2)
        started = time.process_time()
        agent.fit(job["T"])
    print(time.process_time() - started)


if __name__ == "__main__":
    main()
