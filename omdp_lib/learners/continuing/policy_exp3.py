"""Exp3 with whole policies for arms, each held for a batch of steps."""

from math import ceil, e, log

import numpy as np

from omdp_lib.core import validate
from omdp_lib.core.sampling import draw
from omdp_lib.core.types import Array, IntArray
from omdp_lib.game.learner import Learner
from omdp_lib.game.protocol import Bound, Observation, SettingError, Task
from omdp_lib.learners.assumptions import memory_length
from omdp_lib.learners.bandits.exp3 import Exp3
from omdp_lib.learners.tuning import regret_bound
from omdp_lib.models.deterministic import catching_up, routes, successors
from omdp_lib.models.policies import deterministic_policies

MAX_ARMS, MAX_STATES = 2**14, 256
UNPROVED = "pass batch= to run it with no guarantee"


class PolicyExp3(Learner):
    """Let Exp3 choose a deterministic policy for each batch of b steps. It needs no alpha.

    If the moves are deterministic, a batch begins with d steps that catch up with the walker who
    has followed the chosen policy from the start. Otherwise the MDP must mix, and d stands for
    ``1 / (1 - kappa)``. With n batches, expected regret against the best deterministic policy is at
    most ``n d`` plus b times Exp3's bound for n rounds, which is of the order of ``T**(2/3)``.
    Against randomised ``policies=`` it states no bound.
    It lists the policies, or their routes, and refuses more than 16,384, or more than 256 states.

    Parameters
    ----------
    batch
        The length b. The default, ``(d**2 T / ((e - 1) M ln M))**(1/3)`` for M arms, minimises
        the bound.
    scale
        Multiplies Exp3's rate and its exploration.
    catch_up
        False follows the chosen policy from wherever the learner is, with no guarantee.

    References
    ----------
    Arora, Dekel and Tewari, Deterministic MDPs with adversarial rewards and bandit feedback,
    UAI 2012, and Dekel and Hazan, Better rates for any adversarial deterministic MDP, ICML 2013,
    have learners that also hold their choices, but need no list.

    Examples
    --------
    >>> import omdp_lib as om
    >>> problem = om.Continuing(om.instances.ring_road(), om.instances.green_wave(3000), "bandit")
    >>> learner = om.run(om.PolicyExp3(), problem).learner
    >>> learner.arms.shape[1], learner.d, learner.b
    (4, 2, 11)
    """

    batched = True
    settings = ("continuing",)
    color = "indigo"

    def __init__(
        self, *, batch: int | None = None, scale: float = 1.0, catch_up: bool = True
    ) -> None:
        self.batch = None if batch is None else validate.count("batch", batch)
        self.exp3, self.catch_up = Exp3(scale=scale), catch_up
        if not catch_up:
            self.color = "orange"

    def start(self, task: Task) -> None:
        self._survey(task)
        M = self.arms.shape[1]
        tuned = (self.d**2 * task.T / ((e - 1) * M * log(max(M, 2)))) ** (1 / 3)
        self.b = self.batch or max(ceil(tuned), self.chase + 1)
        self.rounds = task.replace(T=ceil(task.T / self.b), n_actions=M)
        self.exp3.start(self.rounds)
        self.rng, self.runs, self.actions = (
            task.rng,
            np.arange(task.runs),
            np.arange(task.n_actions),
        )
        self.ghosts = np.full(M, task.mdp.start)  # where each policy would be by now
        self._begin_batch()

    def _survey(self, task: Task) -> None:
        """Find the ``arms[x, n]``, the price `d` of a change, and the steps spent in `chase`."""
        mdp, (X, A) = task.mdp, task.shape
        if X > MAX_STATES:
            raise SettingError(f"{self.name} takes up to {MAX_STATES} states, but mdp has {X:,}")
        moves = successors(mdp)
        self.d: float = 0
        self.chase, self.proved = 0, False
        if moves is None:
            if A**X > MAX_ARMS:
                raise SettingError(f"{self.name}: {A}^{X} policies are too many to list")
            self.arms = deterministic_policies(X, A).argmax(1)
            if mdp.kappa < 1 or self.batch is None:
                self.d, self.proved = memory_length(mdp, self.name, UNPROVED), True
            return
        try:
            self.moves, self.arms = moves, routes(moves, mdp.start, MAX_ARMS)
            self.reach = catching_up(moves, mdp.start)
        except ValueError as error:
            raise SettingError(f"{self.name}: {error}") from None
        self.d, self.proved = len(self.reach) - 1, self.catch_up
        self.chase = len(self.reach) - 1 if self.catch_up else 0

    def _begin_batch(self) -> None:
        self.arm = draw(self.exp3.act(), self.rng.random(len(self.runs)))
        self.step, self.earned = 0, np.zeros(len(self.runs))
        self.held = self._one_hot(self.arms[:, self.arm])
        if self.chase:
            self.meeting = self.ghosts
            for _ in range(self.chase):
                self.meeting = self._moved(self.meeting)

    def act(self) -> Array:
        if self.step >= self.chase:
            return self.held
        on_time = self.reach[self.chase - self.step - 1][:, self.meeting[self.arm]][self.moves]
        return self._one_hot((on_time * (1 + self.held)).argmax(1))

    def update(self, observation: Observation) -> None:
        self.step += 1
        if self.step > self.chase:
            self.earned += observation.reward
        if self.chase:
            self.ghosts = self._moved(self.ghosts)
        if self.step == self.b:
            batch = {"policy": self.exp3.act(), "action": self.arm, "reward": self.earned / self.b}
            self.exp3.update(observation.replace(**batch))
            self._begin_batch()

    def _moved(self, ghosts: IntArray) -> IntArray:
        return self.moves[ghosts, self.arms[ghosts, np.arange(len(ghosts))]]

    def _one_hot(self, actions: IntArray) -> Array:
        return 1.0 * (actions[:, None] == self.actions[:, None])

    def bound(self, task: Task) -> Bound | None:
        learning = self.exp3.bound(self.rounds)
        if learning is None or not self.proved or task.randomised_comparator:
            return None
        return regret_bound(task, self.rounds.T * self.d + self.b * learning.value, "expected")
