"""Tie a result to the model whose problem was played, so that it is read in the right units."""

from typing import Any, TypeVar

from omdp_lib.core.types import Array
from omdp_lib.game.problem import Problem
from omdp_lib.game.results import Result

AnyProblem = TypeVar("AnyProblem", bound=Problem)


def stamp(problem: AnyProblem, model: object, terms: Any = None) -> AnyProblem:
    """Mark a problem as this model's, with whatever else its `account` will need."""
    vars(problem)["made_by"] = model, terms
    return problem


def terms_of(result: Result, model: object) -> Any:
    """Return the `terms` that the result's problem was stamped with, if this model made it."""
    if not isinstance(result, Result):
        raise ValueError(
            f"result has type {type(result).__name__}, but it must be one learner's Result"
        )
    maker, terms = vars(result.problem).get("made_by", (None, None))
    if maker is not model:
        raise ValueError(f"result is not from a problem that this {type(model).__name__} made")
    return terms


def recorded(result: Result, *names: str) -> list[Any]:
    """Return these parts of the result's history."""
    if not set(names) <= set(result.history):
        raise ValueError(
            f"result has no record of its moves: pass record={list(names)} to run or compare"
        )
    return [result.history[name] for name in names]


def regret_in_units(result: Result, stake: float) -> tuple[Array, float | None]:
    """Return the regret and the bound, where one unit of reward is worth `stake`."""
    return stake * result.regret, None if result.bound is None else stake * result.bound
