"""One run of a problem, played by an outside agent an action at a time."""

from typing import Any

import numpy as np

from omdp_lib.core.types import Array
from omdp_lib.game.engine.environment import Environment, Rewards, block_rounds
from omdp_lib.game.problem import Problem


class Game:
    """A game in which a round is one action. Its random streams are those of `run`.

    Attributes
    ----------
    played
        The number of finished rounds.
    state
        Where the agent stands: always 0 without states.
    """

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem, self.environment = problem, Environment(problem, 1, seed)
        self.source = Rewards(problem, problem.adversary, 1, seed)
        self.played, self.earned, self.best = 0, 0.0, np.zeros(2)
        self.state: int = getattr(getattr(problem, "mdp", problem), "start", 0)

    def step(self, action: Any) -> tuple[float, dict[str, Array]]:
        """Play a checked action. Return its reward, less any fee, and what else is revealed."""
        self._open_round()
        point = action if np.ndim(action) else np.arange(self.problem.n_actions) == action
        return self._close_round(np.broadcast_to(point[:, None].astype(float), self.rewards.shape))

    def regret(self) -> tuple[float, float]:
        """Return a low and a high end for the realised regret of the finished rounds."""
        if fresh := self.played - self.source.compared:
            self.best = self.source.best(self.played, np.array([fresh])).ravel()
        low, high = (self.best - self.earned).tolist()
        return low, high

    def _open_round(self) -> None:
        source, t = self.source, self.played
        if t == source.end:
            self.regret()
            # Blocks are as long as the engine's, since an adversary's draws may depend on that.
            source.extend(min(t + block_rounds(self.problem, 1), self.problem.T))
            self.block = self.environment.deal(t, source.block)
        self.given = {name: values[t - source.begin] for name, values in self.block.items()}
        self.rewards = self.environment.open(self.given)

    def _close_round(self, policy: Array) -> tuple[float, dict[str, Array]]:
        problem, before = self.problem, self.environment.last
        outcome = self.environment.play(policy, self.rewards, self.given)
        reward = float(outcome["reward"].sum())
        if problem.has_states:
            self.state = int(outcome["next_state"].flat[-1])
        elif problem.switching_cost:
            switched = problem.switches(outcome["action"][..., None, :], before)
            reward -= problem.switching_cost * switched.item()
        self.played, self.earned = self.played + 1, self.earned + reward
        shown = {
            name: self.given[name].copy() for name in self.given.keys() - {"t", "u", "w", "rewards"}
        }
        if problem.feedback == "full":
            shown["rewards"] = self.rewards[..., 0].copy()
        return reward, shown


class EpisodicGame(Game):
    """A game in which a round is one action in each layer. `walk` is the episode so far."""

    def __init__(self, problem: Problem, seed: int) -> None:
        super().__init__(problem, seed)
        self.walk: list[tuple[int, int]] = []

    def step(self, action: Any) -> tuple[float, dict[str, Array]]:
        mdp, x, layer = self.problem.mdp, self.state, len(self.walk)
        if layer == 0:
            self._open_round()
        self.walk.append((x, action))
        w, reward = self.given["w"][layer], float(self.rewards[x, action, 0])
        self.state = int(mdp.step(layer, np.array([x]), np.array([action]), w)[0])
        if self.state < mdp.n_states:
            return reward, {}
        # With the same draws, a policy that takes the walk's actions repeats the walk.
        policy = np.zeros(self.rewards.shape)
        policy[*np.transpose(self.walk)] = 1
        self.walk = []
        return reward, self._close_round(policy)[1]
