"""`Agent`: whose turn it is, and what each call may change."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, Self

from numpy.typing import ArrayLike

from omdp_lib.agent import saved
from omdp_lib.agent.arguments import world_of
from omdp_lib.agent.disclosure import Outside
from omdp_lib.agent.payoffs import Payoffs
from omdp_lib.agent.seat import Move, Seat
from omdp_lib.agent.world import World
from omdp_lib.core import validate
from omdp_lib.core.types import Array
from omdp_lib.game.engine.players import first_copy, require_learner
from omdp_lib.game.learner import Learner
from omdp_lib.game.storage.archive import File


class Agent:
    """A learner in your own loop: call `act`, carry out the action, and report to `learn`.

    A call that raises leaves the agent as it was. The arguments that are given choose the setting:

    ==================  ===================================  ==========================
    Setting             Unknown transitions                  Known transitions
    ==================  ===================================  ==========================
    experts, bandits    `n_actions`
    continuing          `n_states`, `n_actions`              `mdp`
    episodes            `n_states`, `n_actions`, `steps`     `mdp`, `steps`
    layered episodes    `layers`, `n_actions`                `mdp`, a `LayeredMDP`
    ==================  ===================================  ==========================

    Parameters
    ----------
    learner
        An instance of a `Learner`. The agent plays a copy.
    n_actions, n_states
        Actions and states are numbered from 0.
    steps
        The most steps in an episode. One that terminates sooner is paid 0 for the rest.
    layers
        The number of states in each layer, beginning with 1.
    mdp
        An `MDP`, a `LayeredMDP`, or a model from `omdp_lib.interop`.
    feedback
        ``"full"``: `learn` is told what every action would have paid. ``"bandit"``: only what
        the chosen one did.
    rewards, losses
        The range ``(low, high)`` of what `learn` is told. The default is ``rewards=(0, 1)``.
    T
        The number of rounds, or of episodes, for a learner that is tuned to it.
    switching_cost
        Without states, the price of changing action, in the units of the rewards or losses.
    seed
        Fixes all randomness. Told the same, the agent plays as ``run(..., seed=seed)`` does.

    Attributes
    ----------
    notes
        A dict of your own, which is saved with the agent: the last day that it has seen, say.

    Examples
    --------
    >>> import omdp_lib as om
    >>> agent = om.Agent(om.TsallisINF(), n_actions=3, feedback="bandit", losses=(0, 200))
    >>> for _ in range(300):
    ...     route = agent.act()
    ...     agent.learn([150, 40, 120][route])
    >>> print(agent.policy.argmax())
    1
    """

    def __init__(
        self,
        learner: Learner,
        *,
        n_actions: int | None = None,
        n_states: int | None = None,
        steps: int | None = None,
        layers: Sequence[int] | None = None,
        mdp: Any = None,
        feedback: str = "full",
        rewards: tuple[float, float] | None = None,
        losses: tuple[float, float] | None = None,
        T: int | None = None,
        switching_cost: float = 0,
        seed: int = 0,
    ) -> None:
        require_learner("learner", learner)
        self._world = world = world_of(n_actions, n_states, layers, steps, mdp)
        self._payoffs = Payoffs.declared(rewards, losses, world.can_terminate)
        cost = validate.number("switching_cost", switching_cost, 0, 1e100)
        if cost and world.n_states:
            raise ValueError(f"switching_cost is {cost!r}, but a problem with states has none")
        problem = Outside(world, feedback, T, cost / self._payoffs.scale.span)
        self._seat = Seat.taken(learner, problem, seed)
        self._moves: list[Move] = []
        self._place: int | None = None
        self._chosen: int | None = None
        self.notes: dict[Any, Any] = {}

    @property
    def rounds(self) -> int:
        """How many rounds, or episodes, the agent has learnt from."""
        return self._seat.rounds

    @property
    def step(self) -> int:
        """How many steps of the present episode are finished: 0 once it has ended."""
        return max(0, len(self._moves) - self._world.random_start)

    @property
    def action(self) -> int | None:
        """The action whose outcome the agent is waiting for, or None."""
        x, a = self._place, self._chosen
        return None if x is None or a is None else self._world.taken(x, a)

    @property
    def policy(self) -> Array:
        """This round's probabilities: ``[a]``, ``[x, a]``, or with `steps` ``[step, x, a]``."""
        return self._world.gather(self._seat.policy[..., 0])

    @property
    def learner(self) -> Learner:
        """The learner at play, to look at. A batched one's arrays end in an axis of length 1."""
        return first_copy(self._seat.player)

    def act(self, state: int | None = None) -> int:
        """Draw an action, in `state` if the problem has states."""
        world, seat = self._world, self._seat
        if self._chosen is not None:
            raise ValueError(
                f"act is out of turn: action {self.action} awaits its outcome. "
                "Call learn, or cancel if the outcome will never be known"
            )
        if seat.finished:
            raise ValueError(
                f"the agent has played all T={seat.rounds} rounds that its learner is tuned to: "
                "make one with a larger T, or with a learner that needs none"
            )
        place = world.locate(state, self._place)
        if world.random_start and not self._moves:
            self._moves.append((0, seat.draw(0), 0.0))
        self._place, self._chosen = place, seat.draw(place)
        return world.taken(place, self._chosen)

    def learn(
        self,
        value: ArrayLike | None = None,
        /,
        next_state: int | None = None,
        terminated: bool = False,
    ) -> None:
        """Report the outcome of the last action.

        Parameters
        ----------
        value
            With bandit feedback, the reward or the loss. With full feedback, that of every action,
            ``[a]`` or ``[x, a]``; in an episode it comes with the last step, and is None before.
        next_state
            Where the action led. The last step of an episode needs none.
        terminated
            Whether the episode ends here. After its last step it ends in any case.
        """
        world, x, a = self._world, self._place, self._chosen
        if x is None or a is None:
            raise ValueError("learn is out of turn: no action awaits its outcome. Call act first")
        layer = len(self._moves)
        y = world.follow(layer, x, a, next_state, terminated)
        goes_on = world.setting == "episodic" and not terminated and layer + 1 < len(world.sizes)
        reward, table = 0.0, None
        if self._seat.problem.feedback == "bandit":
            reward = float(self._payoffs.unit(value))
        elif not goes_on:
            table = world.spread(self._payoffs.unit(value, **world.axes), self._payoffs.after_end)
        elif value is not None:
            raise ValueError(
                f"with feedback='full' an episode's {self._payoffs.kind} come with its last step: "
                "until then call learn(None, next_state)"
            )
        if goes_on:
            self._moves.append((x, a, reward))
        else:
            self._seat.learn([*self._moves, (x, a, reward)], y, table, self._payoffs.after_end)
            self._moves = []
        self._place = y if goes_on or world.setting == "continuing" else None
        self._chosen = None

    def cancel(self) -> None:
        """Give up the action that awaits its outcome, and any unfinished episode.

        Nothing is learnt from them. A continuing problem may then go on from any state.
        """
        self._moves, self._place, self._chosen = [], None, None

    def save(self, path: File, overwrite: bool = False) -> None:
        """Write the agent to a file, which appears whole or not at all.

        It replaces an agent that was saved there, and any other file only with `overwrite`.
        """
        seat, payoffs = self._seat, self._payoffs
        state = {
            "world": {field.name: getattr(self._world, field.name) for field in fields(World)},
            "payoffs": (payoffs.kind, payoffs.low, payoffs.high),
            "terms": (seat.problem.feedback, seat.problem.horizon, seat.problem.switching_cost),
            "learner": seat.player,
            "progress": (seat.rng, seat.rounds, seat.policy),
            "turn": (self._moves, self._place, self._chosen),
            "notes": self.notes,
        }
        saved.write(path, state, overwrite)

    @classmethod
    def load(cls, path: File, *code: Any) -> Self:
        """Return the agent that was saved in `path`, ready to go on exactly where it stood.

        A file cannot import anything. If the learner uses classes or functions that are not the
        library's learners or their parts, pass them: ``Agent.load(path, MyLearner)``.
        """

        def rebuilt(state: dict[str, Any]) -> Any:
            agent = object.__new__(cls)
            agent._world = world = World(**state["world"])
            kind, low, high = state["payoffs"]
            agent._payoffs = Payoffs(kind, low, high, world.can_terminate)
            agent._seat = Seat(
                Outside(world, *state["terms"]), state["learner"], *state["progress"]
            )
            agent._moves, agent._place, agent._chosen = state["turn"]
            agent.notes = state["notes"]
            return agent

        return saved.read(path, code, rebuilt)

    def __repr__(self) -> str:
        problem = self._seat.problem
        played = f"{self.rounds}" + (f" of {problem.horizon}" if problem.horizon else "")
        game = f"{problem.setting}, {problem.feedback} feedback"
        return f"<Agent: {self.learner.name}, {game}, {played} rounds played>"
