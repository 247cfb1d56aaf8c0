"""The arena: problems from several settings, the book's learners for each, and the standings."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import cycle

from omdp_lib import instances
from omdp_lib.core import validate
from omdp_lib.core.statistics import mean_interval
from omdp_lib.game.engine import compare, run
from omdp_lib.game.engine.players import require_learner
from omdp_lib.game.learner import Learner
from omdp_lib.game.problem import Problem
from omdp_lib.game.results import Results
from omdp_lib.game.settings.continuing import Continuing
from omdp_lib.game.settings.episodic import Episodic
from omdp_lib.game.settings.experts import Experts
from omdp_lib.learners.bandits.exp3 import Exp3
from omdp_lib.learners.bandits.tsallis_inf import TsallisINF
from omdp_lib.learners.bandits.ucb import UCB
from omdp_lib.learners.baselines import Uniform
from omdp_lib.learners.continuing.lazy_fpl import LazyFPL
from omdp_lib.learners.continuing.mdp_e import MDPE
from omdp_lib.learners.episodic.bandit_ossp import BanditOSSP
from omdp_lib.learners.episodic.oreps import OREPS
from omdp_lib.learners.episodic.per_state import PerState
from omdp_lib.learners.experts.adahedge import AdaHedge
from omdp_lib.learners.experts.follow_the_leader import FollowTheLeader
from omdp_lib.learners.experts.hedge import Hedge
from omdp_lib.learners.recommendation import recommend
from omdp_lib.learners.switching.dartboard import ShrinkingDartboard
from omdp_lib.learners.switching.random_walk import RandomWalkFPL
from omdp_lib.view.chart import Chart
from omdp_lib.view.panel import Panel


@dataclass(frozen=True)
class Race:
    """A `problem` for each horizon, and the book's `rivals` on it, by name."""

    problem: Callable[[int], Problem]
    rivals: Mapping[str, Learner]


_EXPERTS = {"Follow the leader": FollowTheLeader(), "Hedge": Hedge(), "AdaHedge": AdaHedge()}
_BANDITS = {"UCB": UCB(), "Exp3": Exp3(), "Tsallis-INF": TsallisINF()}

RACES = {
    "Experts: one better coin": Race(lambda T: Experts(instances.coins(T, 5)), _EXPERTS),
    "Experts: alternating": Race(lambda T: Experts(instances.alternating(T)), _EXPERTS),
    "Experts: a punisher": Race(lambda T: Experts(instances.punisher(T, 3)), _EXPERTS),
    "Bandit: one better coin": Race(
        lambda T: Experts(instances.coins(T, 5, gap=0.2), "bandit"), _BANDITS
    ),
    "Bandit: drifting coins": Race(lambda T: Experts(instances.drifting(T, 5), "bandit"), _BANDITS),
    "Switching costs": Race(
        lambda T: Experts(instances.coins(T, 5), switching_cost=1),
        {"Hedge": Hedge(), "Dartboard": ShrinkingDartboard(), "Random walk": RandomWalkFPL()},
    ),
    "Episodes: the fork": Race(
        lambda T: Episodic(instances.fork(), instances.fork_rewards(T)),
        {"Hedge per state": PerState(Hedge()), "O-REPS": OREPS()},
    ),
    "Episodes: bandit fork": Race(
        lambda T: Episodic(instances.fork(), instances.fork_rewards(T), "bandit"),
        {"Bandit O-SSP": BanditOSSP(), "O-REPS": OREPS()},
    ),
    "Continuing: the fork": Race(
        lambda T: Continuing(instances.continuing_fork(), instances.continuing_fork_rewards(T)),
        {"MDP-E": MDPE(), "Lazy FPL": LazyFPL()},
    ),
}
"""The problems of the arena, by name."""

_COLORS = ("indigo", "ink")
"""The colours of your learners in turn, unless they have their own. No rival has one of them."""


def race(
    learners: Mapping[str, Learner], problem: str, T: int = 1000, runs: int = 4, seed: int = 0
) -> Chart:
    """Race your `learners` against the book's, and return their regret and the standings.

    The rivals include the one that `recommend` gives. An error in one of your learners gets a note
    on what this problem gives and asks for.

    Parameters
    ----------
    learners
        A dict from names to learners, as for `compare`.
    problem
        One of the names in ``om.RACES``.
    T, runs, seed
        The horizon, the number of independent runs, and the seed.

    Examples
    --------
    >>> import omdp_lib as om
    >>> chart = om.race({"Slow": om.Hedge(eta=0.01)}, "Experts: alternating", T=100)
    >>> chart.panels[1].yticks[0]
    '5. Follow the leader'
    """
    chosen = RACES[validate.one_of("problem", problem, RACES)]
    game, rivals = chosen.problem(T), dict(chosen.rivals)
    recommended = recommend(game)
    if recommended.name not in {one.name for one in rivals.values()}:
        rivals[recommended.name] = recommended
    rivals["Uniform"] = Uniform()
    if not isinstance(learners, Mapping):
        raise ValueError(f"learners is {learners!r}, but it must be a dict from names to learners")
    results, colors = {}, cycle(_COLORS)
    for name, learner in learners.items():
        require_learner(f"learners[{name!r}]", learner)
        if name in rivals:
            raise ValueError(f"learners has {name!r}, but a rival has that name: choose another")
        entrant = copy.copy(learner)
        entrant.color = learner.color or next(colors)
        try:
            results[name] = run(entrant, game, runs, seed)
        except Exception as error:
            error.add_note(f"In “{problem}”, {_rules(game)}")
            raise
    chart = _standings(Results({**results, **compare(rivals, game, runs, seed)}))
    for name, learner in learners.items():
        # A learner may do without the method, so a misspelt one raises no error.
        if type(learner).update is Learner.update:
            chart.caption += f" {name} has no method called update, so it learns nothing."
    return chart


def _rules(problem: Problem) -> str:
    """Say what a learner must give in `problem`, and what it gets."""
    seen = ["state"] * problem.has_states + ["action", "reward"]
    seen += ["next_state"] * problem.has_states
    told = ", ".join(f"observation.{name}" for name in seen)
    if problem.setting == "episodic":
        told += " (each an array with an entry for each layer)"
    full = problem.feedback == "full"
    told += ", and also the whole of" if full else ", but not"
    law = "a policy[x, a] whose rows sum" if problem.has_states else "a law[a] that sums"
    return (
        f"act() returns {law} to 1, of shape {problem.shape}, and update() sees {told} "
        f"observation.rewards. There task.setting is {problem.setting!r} and task.feedback is "
        f"{problem.feedback!r}."
    )


def _standings(results: Results) -> Chart:
    """Return the regret over time beside the final ranking. Equal means share a place."""
    curves = results.panel(title="Regret so far", bounds=False, band="none")
    colors = {name: mark["color"] for name, mark in zip(results, curves.marks, strict=True)}
    means = {name: float(result.final_regret.mean()) for name, result in results.items()}
    order = sorted(means, key=means.__getitem__)
    places = [
        f"{1 + sum(m < means[name] - 1e-9 for m in means.values())}. {name}" for name in order
    ]
    table = Panel(
        "Standings", "Final regret", yticks=places[::-1], ylim=(-0.5, len(order) - 0.5)
    ).rule(x=0)
    for row, name in enumerate(reversed(order)):
        final = results[name].final_regret
        if len(final) > 1:
            table.line(mean_interval(final), [row, row], color=colors[name])
        table.points(means[name], row, color=colors[name])
    listed = ", ".join(f"{p} ({means[name]:.1f})" for p, name in zip(places, order, strict=True))
    spread = f"mean of {len(final)} runs, with 95% intervals" if len(final) > 1 else "one run"
    return Chart(curves, table).describe(
        f"Final regret, {spread}: {listed}.",
        f"Left: each learner's regret over time. Right: the standings, led by {order[0]}.",
    )
