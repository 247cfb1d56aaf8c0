"""The base classes of learners."""

import copy
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from omdp_lib.core.sums import accumulate
from omdp_lib.core.types import Array
from omdp_lib.game.protocol import Bound, Observation, Task

Method = TypeVar("Method", bound=Callable[..., Any])

_PROMISES = {"bound": None, "color": None, "deterministic": False, "ignores_trajectory": False}


def _overridden(cls: type, name: str) -> set[str]:
    """Return the methods that `cls` has replaced since the ancestor that gave it `name`."""
    giver = next((base for base in cls.__mro__ if name in vars(base)), cls)
    methods = {key for key, _ in inspect.getmembers(giver, inspect.isfunction) if key[:2] != "__"}
    return {key for key in methods if getattr(cls, key) not in (getattr(giver, key), None)}


class Learner:
    """A player. Subclass it and write `start`, `act` and `update`; the engine does the rest.

    Attributes
    ----------
    batched
        False: an instance plays one run. True: it plays ``task.runs`` independent runs at
        once, along the last axis of every array, which is far quicker.
    settings
        The settings that the learner fits. The engine refuses the others. ``"combinatorial"``
        must be named, since `act` there returns an action and not a law.
    color
        Its colour in charts, if it has one of its own.
    ignores_trajectory
        Set it if the laws never depend on the learner's own states, actions or earnings. In a
        continuing problem the engine can then average the reward over the whole walk.
    act_block
        A batched learner that needs only the rewards may offer this method, which takes
        ``rewards[..., t, run]`` for a block of rounds, returns the laws of all those rounds,
        and leaves the learner as the rounds would. The run axis has length 1 where runs agree.
    reads_transitions
        Set it if, in a changing problem, `act_block` also takes ``transitions[t, x, a, y]``.
    held_for
        A batched learner whose policy seldom changes may offer this method. It is shown a trial
        of steps under its present policy, as an observation of arrays ``[t, run]``, and returns
        how many of them it would play before it changes any run's policy. It must learn nothing
        from the trial: `update` then gets those steps in one such observation, without `rewards`.

    Examples
    --------
    >>> import omdp_lib as om
    >>> class Copycat(om.Learner):
    ...     def start(self, task):
    ...         self.last = np.zeros(task.n_actions)
    ...     def act(self):
    ...         return om.leaders(self.last)
    ...     def update(self, observation):
    ...         self.last = observation.rewards
    >>> om.run(Copycat(), om.Experts([[1, 0], [1, 0], [0, 1]])).final_regret
    array([0.5])
    """

    batched: bool = False
    settings: tuple[str, ...] = ("experts", "episodic", "continuing", "changing")
    color: str | None = None
    ignores_trajectory: bool = False
    reads_transitions: bool = False
    act_block: Callable[..., Array] | None = None
    held_for: Callable[..., int] | None = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        # A subclass that changes the algorithm inherits neither its theorem nor its shortcuts.
        super().__init_subclass__(**kwargs)
        for name, default in _PROMISES.items():
            if _overridden(cls, name) - {"snapshot", "bound"}:
                setattr(cls, name, Learner.bound if name == "bound" else default)
        for name in ("act_block", "held_for"):
            if name not in vars(cls) and _overridden(cls, name) - {"law", "start", "bound"}:
                setattr(cls, name, None)

    def start(self, task: Task) -> None:
        """Forget any earlier game and get ready for this one."""

    def act(self) -> Array:
        """Return the law of this round's action, ``[a]``, or a policy, ``[x, a]``.

        The engine draws the action. A learner with randomness of its own draws from
        ``task.rng`` and returns a point mass.
        """
        raise NotImplementedError(f"{type(self).__name__} must define act()")

    def update(self, observation: Observation) -> None:
        """Learn from the round just played."""

    def bound(self, task: Task) -> Bound | float | None:
        """Return what a theorem promises on this task, or None. It is called after `start`.

        A plain number is a bound on the expected regret after the last round.

        A bound may depend on an MDP that the learner may not see, as through its diameter. With
        unknown transitions this method therefore does get ``task.mdp``, but it is called on a
        copy of the learner that never plays.
        """
        return None

    def snapshot(self) -> dict[str, Any]:
        """Return the inner values that ``record=("snapshot",)`` keeps after every round."""
        return {}

    @property
    def name(self) -> str:
        """The learner's name in charts and errors."""
        return vars(self).get("name") or type(self).__name__

    @name.setter
    def name(self, name: str) -> None:
        vars(self)["name"] = name


def shortcut(learner: type[Learner]) -> Callable[[Method], Method]:
    """Give the decorated function to this class as its `act_block` or `held_for`."""

    def attach(method: Method) -> Method:
        setattr(learner, method.__name__, method)
        return method

    return attach


class CumulativeLearner(Learner):
    """An experts learner whose law is a function of the total rewards so far: write `law`.

    Against an oblivious adversary the engine evaluates it for many rounds in one call.
    Set `deterministic` if `law` draws nothing, and runs that share rewards will share the work.
    """

    batched = True
    settings = ("experts",)
    deterministic: bool = False

    def law(self, G: Array) -> Array:
        """Return the law ``[a, ...]`` for the totals ``G[a, ...]``, whatever axes follow."""
        raise NotImplementedError(f"{type(self).__name__} must define law(G)")

    def start(self, task: Task) -> None:
        self.G = np.zeros((task.n_actions, task.runs))

    def act(self) -> Array:
        return self.law(self.G)

    def update(self, observation: Observation) -> None:
        self.G = self.G + observation.rewards

    def act_block(self, rewards: Array) -> Array:
        A, rounds, width = rewards.shape
        shared = self.deterministic and width == 1 and (self.G[:, :1] == self.G).all()
        G = np.empty((A, rounds + 1, 1 if shared else self.G.shape[1]))
        G[:, 0], G[:, 1:] = self.G[:, : G.shape[2]], rewards
        accumulate(G, axis=1)
        if not self.G.any() and not self.law.__module__.startswith("omdp_lib."):
            self._refuse_foresight(G[:, :-1])
        self.G = np.broadcast_to(G[:, -1], self.G.shape).copy()
        return self.law(G[:, :-1])

    def _refuse_foresight(self, G: Array) -> None:
        """Raise if `law`, given a block, lets later totals affect earlier rounds."""
        early = G.shape[1] // 2
        altered = G.copy()
        altered[:, early:] = 0
        with np.errstate(all="ignore"):
            laws = [np.asarray(copy.deepcopy(self).law(totals.copy())) for totals in (G, altered)]
        if laws[0].shape == G.shape and (np.abs(laws[0] - laws[1])[:, :early] > 1e-9).any():
            raise ValueError(
                f"{self.name}.law(G) gives laws that depend on later rounds. It gets the totals of "
                "many rounds at once, as G[a, t, run]: give every sum, max and mean axis=0, and "
                "draw only from task.rng"
            )

    def snapshot(self) -> dict[str, Any]:
        return {"G": self.G}
