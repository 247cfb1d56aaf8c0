"""Time the learners that scale on Gymnasium's toy-text tasks, and show that they learn.

``python -m benchmarks.toy_text speed`` runs one of the parts `speed` and `learning`.
"""

import resource
import sys
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

import omdp_lib as om
from benchmarks.peers import ask, peer_python
from benchmarks.timing import seconds, table
from omdp_lib.core import progress

PEER = "rlberry-scool==0.7.3"
RUNS, TIMED = 10, 100
EPISODES = {"lake": 10_000, "cliff": 1000, "taxi": 10_000}
LEARNERS = [("full", om.SoftVI()), ("bandit", om.TsallisVI()), ("bandit", om.UCBVI())]


def task(name: str, feedback: str, T: int) -> Any:
    """Return an instance of the bench's Gymnasium suites."""
    instances = om.bench.SUITES[f"gymnasium-{feedback}-v1"].instances
    return next(one for one in instances if one.name == name).at(T)


def evaluation(layers: om.UnrolledMDP) -> float:
    """Return the seconds in which scipy evaluates one policy, in a bare loop over the steps."""
    X, A = layers.base.n_states, layers.n_actions
    P, policy = sparse.csr_array(layers.base.P.reshape(X * A, X)), np.full((X, A), 1 / A)

    def evaluate() -> None:
        v = np.zeros(X)
        for _ in range(layers.horizon):
            v = (policy * (policy + (P @ v).reshape(X, A))).sum(1)

    return seconds(evaluate, 20)


def rlberry(problem: Any) -> float:
    """Return the seconds for an episode of the peer's UCBVI on the same model."""
    layers = problem.mdp
    moves = sparse.coo_array(layers.base.P.reshape(-1, layers.base.n_states))
    r = np.zeros((layers.base.n_states, layers.n_actions))
    r[layers.states[layers.steps >= 0]] = problem.adversary.sample()[0, layers.steps >= 0]
    job = {"r": r, "initial": layers.initial, "pairs": moves.row, "to": moves.col, "p": moves.data}
    lists = {name: array.tolist() for name, array in job.items()}
    python = peer_python(PEER, "rlberry==0.7.3")
    return ask(python, "toy_text_peer.py", **lists, steps=layers.horizon, T=TIMED) / TIMED


def speed() -> None:
    rows = []
    for name in EPISODES:
        games = [(task(name, feedback, TIMED), learner) for feedback, learner in LEARNERS]
        known = task(name, "full", TIMED)
        games.insert(0, (om.Episodic(known.mdp, known.adversary), om.PerState(om.AdaHedge())))
        ours = [
            seconds(partial(om.run, one, game, RUNS), 2) / (TIMED * RUNS) for game, one in games
        ]
        unit = evaluation(known.mdp)
        rows.append([name, 1e3 * unit, *(t / unit for t in ours), rlberry(known) / ours[-1]])
    names = [one.name for _, one in games]
    header = ["task", "an evaluation, ms", *names, "rlberry over UCBVI"]
    table(f"An episode of one run in {RUNS}, in sparse policy evaluations", header, rows)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def learning() -> None:
    rows = []
    for name, T in EPISODES.items():
        uniform = om.run(om.Uniform(), task(name, "full", 1)).final_regret[0]
        row: list[object] = [name, T]
        for feedback, learner in LEARNERS:
            result = om.run(learner, task(name, feedback, T), 2)
            late = result.final_regret.mean() - np.interp(0.9 * T, result.t, result.regret.mean(1))
            row.append(late / (0.1 * T * uniform))
        rows.append(row)
    header = ["task", "episodes", *(learner.name for _, learner in LEARNERS)]
    table("Regret in the last tenth of the episodes, over uniform play's", header, rows)


if __name__ == "__main__":
    parts = {"speed": speed, "learning": learning}
    with progress.listening(lambda *_: None):
        for part in sys.argv[1:] or parts:
            parts[part]()
