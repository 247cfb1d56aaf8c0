"""From an agent's arguments to its `World`."""

from typing import Any

import numpy as np

from omdp_lib.agent.world import World
from omdp_lib.core import memory, validate
from omdp_lib.interop.model import Model
from omdp_lib.models.layered import LayeredMDP
from omdp_lib.models.mdp import MDP
from omdp_lib.models.unrolled import MAX_HORIZON, START, UnrolledMDP


def world_of(n_actions: Any, n_states: Any, layers: Any, steps: Any, mdp: Any) -> World:
    """Return the world that these arguments of `Agent` describe."""
    if steps is not None:
        steps = validate.count("steps", steps, 1, MAX_HORIZON)
    if mdp is not None:
        _refuse("mdp", n_actions=n_actions, n_states=n_states, layers=layers)
        return _known(mdp, steps)
    A = validate.count("n_actions", n_actions)
    if layers is not None:
        _refuse("layers", n_states=n_states, steps=steps)
        sizes = _sizes(layers)
        _require_room(sum(sizes), A)
        return World("episodic", sum(sizes), A, np.arange(sum(sizes)), sizes)
    if n_states is None and steps is None:
        _require_room(1, A)
        return World("experts", 0, A, np.arange(1), (1,))
    X = validate.count("n_states", n_states)
    _require_room(X * (steps or 1), A)
    if steps is None:
        return World("continuing", X, A, np.arange(X), (X,))
    states = np.concatenate([[START], np.arange(X), np.tile(np.arange(X + 1), steps - 1)])
    return World("episodic", X, A, states, (1, X, *[X + 1] * (steps - 1)), steps=steps)


def _known(mdp: Any, steps: int | None) -> World:
    if isinstance(mdp, LayeredMDP):
        _refuse("a LayeredMDP", steps=steps)
        X, sizes = mdp.n_states, tuple(mdp.sizes)
        return World("episodic", X, mdp.n_actions, np.arange(X), sizes, mdp)
    if isinstance(mdp, Model):
        model = mdp.restarting if steps is None else mdp
        mdp, initial, X = model.mdp, model.initial, len(model.rewards[: model.end])
        actions = None if model.feasible.all() else model.actions[:X]
    elif isinstance(mdp, MDP):
        X, actions, initial = mdp.n_states, None, None
    else:
        raise ValueError(
            f"mdp has type {type(mdp).__name__}, but it must be an om.MDP, an om.LayeredMDP, "
            "or a model such as om.interop.from_gymnasium(env)"
        )
    if steps is None:
        return World("continuing", X, mdp.n_actions, np.arange(X), (X,), mdp, actions)
    mdp = UnrolledMDP(mdp, steps, initial)
    return World("episodic", X, mdp.n_actions, mdp.states, tuple(mdp.sizes), mdp, actions, steps)


def _sizes(layers: Any) -> tuple[int, ...]:
    if not isinstance(layers, list | tuple | np.ndarray) or not np.size(layers):
        raise ValueError(f"layers is {layers!r}, but it must list each layer's number of states")
    sizes = tuple(validate.count(f"layers[{k}]", size) for k, size in enumerate(layers))
    if sizes[0] != 1:
        raise ValueError(f"layers[0] is {sizes[0]}, but the first layer must have one state")
    return sizes


def _refuse(given: str, **others: Any) -> None:
    for name, value in others.items():
        if value is not None:
            raise ValueError(f"{name} is {value!r}, but {given} already settles it: leave it out")


def _require_room(places: int, n_actions: int) -> None:
    what = f"a policy for {places:,} states and {n_actions:,} actions"
    memory.require(10 * places * n_actions, what, "use fewer states, steps or actions")
