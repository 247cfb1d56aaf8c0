"""The regret of `om.recommend` as a share of uniform play's, on families of instances.

The constants of the recommended learners were chosen on other instances than the random ones here.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import omdp_lib as om
from benchmarks.timing import table
from omdp_lib import instances as named
from omdp_lib.bench.adversaries import hidden_corridor
from omdp_lib.core import progress
from omdp_lib.game.adversary import Oblivious
from omdp_lib.instances.adversaries import bernoulli

T, RUNS = 10_000, 8
SIZES = [(4, 2), (7, 3), (7, 4), (10, 2)]
"""States and actions of the random MDPs. Without states, their product is the number of actions."""

KINDS = [(feedback, known) for feedback in ("full", "bandit") for known in ("known", "unknown")]
Game = Callable[[Oblivious], om.Problem]


def random_games(setting: str, feedback: str, known: str) -> Iterator[tuple[Game, tuple[int, ...]]]:
    """Yield problems that await their rewards, each with the shape of those."""
    for seed, (X, A) in enumerate(SIZES, 100):
        options = {"feedback": feedback, "transitions": known}
        if setting == "experts":
            yield partial(om.Experts, feedback=feedback), (X * A,)
        elif setting == "episodic":
            layers = named.random_layered([1] + [3] * (X // 3), A, seed)
            yield partial(om.Episodic, layers, **options), (X, A)
        else:
            X = min(X, 5)  # so that the comparator can follow every policy
            P = np.random.default_rng(seed).dirichlet(np.full(X, 0.5), (X, A))
            yield partial(om.Continuing, om.MDP(P), **options), (X, A)


def coins(shape: tuple[int, ...], seed: int, redrawn: bool) -> Oblivious:
    """Return coins with uniform means, which may be redrawn somewhere in the middle of the game."""
    rng = np.random.default_rng(seed)
    means, change = rng.random((2, *shape)), rng.uniform(0.2, 0.8) * T if redrawn else T
    return bernoulli(T, shape, lambda t: means[1 * (t >= change)])


def named_games(setting: str, feedback: str, known: str) -> list[om.Problem]:
    """Return the book's stochastic instances of a setting."""
    if setting == "experts":
        return [om.Experts(named.coins(T, A, gap), feedback) for A, gap in [(2, 0.1), (10, 0.3)]]
    if setting == "episodic":
        pairs = [(named.fork(), named.fork_rewards(T)), (named.ridge(), named.ridge_rewards(T))]
        return [om.Episodic(*pair, feedback, known) for pair in pairs]
    fork = named.continuing_fork(), named.continuing_fork_rewards(T)
    river = named.river_swim(), named.river_swim_rewards(T)
    return [om.Continuing(*pair, feedback, known) for pair in (fork, river)]


def share(problem: om.Problem, learner: om.Learner | None = None, runs: int = RUNS) -> float:
    """Return a learner's mean regret over that of uniform play. By default, the recommended."""
    both = om.compare(
        {"one": learner or om.recommend(problem), "even": om.Uniform()}, problem, runs
    )
    return float(both["one"].final_regret.mean() / both["even"].final_regret.mean())


def families() -> None:
    rows = []
    for setting in ("experts", "episodic", "continuing"):
        for feedback, known in KINDS[:: 2 if setting == "experts" else 1]:
            row: list[object] = [setting, feedback, known]
            for redrawn in (False, True):
                games = enumerate(random_games(setting, feedback, known), 200)
                shares = [share(game(coins(shape, k, redrawn))) for k, (game, shape) in games]
                row += [float(np.mean(shares)), max(shares)]
            rows.append([*row, max(map(share, named_games(setting, feedback, known)))])
    header = ["random: mean", "worst", "redrawn: mean", "worst", "named: worst"]
    title = f"The recommended learner's regret over uniform play's, T = {T:,}"
    table(title, ["setting", "feedback", "transitions", *header], rows)


def hard_instances() -> None:
    rows = []
    tuned = om.OREPS(), om.UCOREPS(), om.OREPS(), om.UOBREPS()
    for (feedback, known), learner in zip(KINDS, tuned, strict=True):
        lower = hidden_corridor(T) if feedback == "bandit" else named.episodic_lower_bound(T, 3)
        row: list[object] = [feedback, known, learner.name]
        for pair, runs in ((named.combination_lock(T), RUNS), (lower, 8 * RUNS)):
            problem = om.Episodic(*pair, feedback, known)
            row += [share(problem, None, runs), share(problem, learner, runs)]
        rows.append(row)
    header = ["lock: recommended", "tuned", "lower bound: recommended", "tuned"]
    table(
        "The same on hard episodic instances", ["feedback", "transitions", "tuned", *header], rows
    )


if __name__ == "__main__":
    with progress.listening(lambda *_: None):
        families()
        hard_instances()
