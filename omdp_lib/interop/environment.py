"""A problem as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

from omdp_lib.core import validate
from omdp_lib.game.problem import Problem, require_problem
from omdp_lib.game.protocol import Task
from omdp_lib.game.settings.combinatorial import Combinatorial
from omdp_lib.game.settings.episodic import Episodic
from omdp_lib.interop.stepwise import EpisodicGame, Game


class ProblemEnv(gymnasium.Env[Any, Any]):
    """The environment that `to_gymnasium` returns.

    Attributes
    ----------
    final_regrets
        The `regret` of each game that was played to its end. A reset leaves it alone.
    """

    def __init__(self, problem: Problem) -> None:
        if require_problem(problem).feedbacks:
            raise ValueError(
                "problem has changed feedback, but an environment pays each step's true reward: "
                "pass the problem without it, and use a Gymnasium wrapper"
            )
        self._problem, self._episodic = problem, isinstance(problem, Episodic)
        self._game: Game | None = None
        self._running = False
        self.final_regrets: list[float] = []
        self.observation_space = spaces.Discrete(problem.n_states + self._episodic)
        if isinstance(problem, Combinatorial):
            self.action_space = spaces.Box(0, 1, problem.shape)
        else:
            self.action_space = spaces.Discrete(problem.n_actions)
        name = f"omdp/{problem.setting.title()}-v0"
        self.spec = EnvSpec(name, f"{__name__}:ProblemEnv", kwargs={"problem": problem})

    @property
    def task(self) -> Task:
        """What the setting tells a learner beforehand, such as `T` and a known `mdp`."""
        return self._problem.task(1, self._started().environment.streams.learner)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """Start a new game, or without a seed, between the episodes of one, its next episode."""
        if options:
            raise ValueError(f"options is {options!r}, but this environment has none")
        seed = None if seed is None else validate.count("seed", seed, 0)
        super().reset(seed=seed)
        game = self._game
        between = isinstance(game, EpisodicGame) and not game.walk
        if game is not None and between and seed is None and game.played < self._problem.T:
            game.state = 0
        else:
            seed = int(self.np_random.integers(2**63)) if seed is None else seed
            game = self._game = (EpisodicGame if self._episodic else Game)(self._problem, seed)
        self._running = True
        return game.state, {"t": game.played + 1}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        """Play `action`. ``info["t"]`` is the round that it belongs to, counted from 1."""
        problem, game = self._problem, self._started()
        if not self._running:
            raise gymnasium.error.ResetNeeded("the episode is over: call reset() before step()")
        info: dict[str, Any] = {"t": game.played + 1}
        if isinstance(problem, Combinatorial):
            point = validate.unit_interval("action", action)
            validate.shaped("action", point, i=problem.action_set.d)
            # For v of 0 and 1, |v - point|^2 is |point|^2 - <2 point - 1, v>.
            action = problem.action_set.maximise(2 * point - 1)
            info["action"] = action.astype(np.int8)
        else:
            action = validate.count("action", np.asarray(action).tolist(), 0, problem.n_actions - 1)
        reward, revealed = game.step(action)
        terminated, truncated = game.state == problem.n_states, game.played == problem.T
        self._running = not (terminated or truncated)
        if truncated:
            self.final_regrets.append(self.regret())
        return game.state, reward, terminated, truncated, info | revealed

    def regret(self) -> float:
        """Return the realised regret of this game's finished rounds, with switching costs.

        It is for the experimenter: it depends on rewards that the agent may not have seen.
        """
        return self.regret_bracket()[1]

    def regret_bracket(self) -> tuple[float, float]:
        """Return a low end for the regret, and `regret`. With an exact comparator they agree."""
        return self._started().regret()

    def _started(self) -> Game:
        if self._game is None:
            raise gymnasium.error.ResetNeeded("no game has begun: call reset() first")
        return self._game
