"""One run of a problem, played by an outside agent an action at a time."""

import math
from typing import Any

import numpy as np

from omdp_lib.core import memory
from omdp_lib.core.sampling import Streams
from omdp_lib.core.types import Array
from omdp_lib.game.adversary import Adaptive
from omdp_lib.game.engine.loop import block_rounds
from omdp_lib.game.problem import Outcome, Problem

_ONE_RUN = (np.arange(1),)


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
        self.problem, self.streams = problem, Streams.from_seed(seed)
        self.played, self.earned = 0, 0.0
        self.state: int = getattr(getattr(problem, "mdp", problem), "start", 0)
        self.last: Outcome | None = None
        self.comparator, self.best = problem.comparator(), (0.0, 0.0)
        # The block in hand has the rounds from `begin` to `end`. The comparator has seen `scored`.
        self.begin = self.end = self.scored = 0
        if isinstance(problem.adversary, Adaptive):
            floats = 2 * problem.T * math.prod(problem.steps)
            memory.require(floats, "the past that an adaptive adversary sees", "lower T")
            self.respond = problem.adversary.responses(self.streams.adversary, 1)
            self.past: Any = np.zeros((2, problem.T, *problem.steps, 1), np.intp)
        else:
            self.blocks, self.past = problem.adversary.blocks(self.streams.adversary, 1), None

    def step(self, action: Any) -> tuple[float, dict[str, Array]]:
        """Play a checked action. Return its reward, less any fee, and what else is revealed."""
        problem, before = self.problem, self.last
        rewards, w = self._open_round()
        point = action if np.ndim(action) else np.arange(problem.n_actions) == action
        law = np.broadcast_to(point[:, None].astype(float), rewards.shape)
        outcome = problem.play(law, rewards, np.zeros(1), w, _ONE_RUN, before)
        reward = float(outcome["reward"].sum())
        if problem.has_states:
            self.state = int(outcome["next_state"][0])
        elif problem.switching_cost:
            switched = problem.switches(outcome["action"][..., None, :], before)
            reward -= problem.switching_cost * switched.item()
        return reward, self._close_round(outcome, reward)

    def regret(self) -> tuple[float, float]:
        """Return a low and a high end for the realised regret of the finished rounds."""
        self._score()
        return self.best[0] - self.earned, self.best[1] - self.earned

    def _open_round(self) -> tuple[Array, Array]:
        """Return the coming round's ``rewards[..., run]``, and its uniforms for transitions."""
        problem, t = self.problem, self.played
        if t == self.end:
            self._score()
            # Blocks are as long as the engine's, since an adversary's draws may depend on that.
            rounds = block_rounds(problem, 1)
            end = min(t + rounds, problem.T)
            if self.past is None:
                self.rewards = self.blocks(t, end)
            else:
                self.rewards = np.empty((*problem.shape, end - t, 1))
            self.w = problem.uniforms(self.streams, end - t, 1)[1]
            self.revealed = problem.revealed(t, end)
            self.begin, self.end = t, end
        rewards = self.rewards[..., t - self.begin, :]
        if self.past is not None:
            rewards[...] = self.respond(*self.past[:, :t])
        return rewards, self.w[t - self.begin]

    def _close_round(self, outcome: Outcome, reward: float) -> dict[str, Array]:
        """Count the round, and return copies of what the setting reveals after it."""
        t, i = self.played, self.played - self.begin
        if self.past is not None:
            self.past[0, t], self.past[1, t] = outcome["action"], outcome.get("state", 0)
        self.played, self.earned, self.last = t + 1, self.earned + reward, outcome
        shown = {name: values[i].copy() for name, values in self.revealed.items()}
        if self.problem.feedback == "full":
            shown["rewards"] = self.rewards[..., i, 0].copy()
        return shown

    def _score(self) -> None:
        if self.scored < self.played:
            fresh = self.rewards[..., self.scored - self.begin : self.played - self.begin, :]
            low, high = self.comparator(fresh, np.array([fresh.shape[-2]]))
            self.best, self.scored = (low.item(), high.item()), self.played


class EpisodicGame(Game):
    """A game in which a round is one action in each layer. `walk` is the episode so far."""

    def __init__(self, problem: Problem, seed: int) -> None:
        super().__init__(problem, seed)
        self.walk: list[tuple[int, int, float]] = []

    def step(self, action: Any) -> tuple[float, dict[str, Array]]:
        mdp, x, layer = self.problem.mdp, self.state, len(self.walk)
        if layer == 0:
            self.round = self._open_round()
        rewards, w = self.round
        reward = float(rewards[x, action, 0])
        self.walk.append((x, action, reward))
        self.state = int(mdp.step(layer, np.array([x]), np.array([action]), w[layer])[0])
        if self.state < mdp.n_states:
            return reward, {}
        states, actions, earned = np.array(self.walk).T[..., None]
        self.walk = []
        return reward, self._close_round({"state": states, "action": actions}, float(earned.sum()))
