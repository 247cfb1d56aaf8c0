"""Examine a reader's answer to an exercise, and say what is wrong with it."""

import functools
import importlib
import inspect
import linecache
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from omdp_lib.core import progress, validate
from omdp_lib.exercises.tracing import is_readers, noting_calls
from omdp_lib.view.verdict import Finding, Verdict

Check = TypeVar("Check", bound=Callable[..., None])


class _Wrong(Exception):
    """A check found a fault. The message is for the reader."""


class Exercise:
    """A title and some checks. `exercise` finds it by the name that it has in its module.

    An answer must do `without` these functions or packages, each under its name for a reader.
    """

    def __init__(self, title: str, without: Mapping[str, Any] | None = None) -> None:
        self.title = title
        self.without = dict(without or {})
        self.checks: list[Callable[..., None]] = []

    def check(self, function: Check) -> Check:
        """Add a function that takes the reader's answers and calls `expect` or `require`.

        Its docstring is its line in the list that the reader sees.
        """
        if not function.__doc__:
            raise ValueError(f"the check {function.__name__} needs a docstring: what does it want?")
        self.checks.append(function)
        return function


def require(condition: Any, message: str) -> None:
    """Fail the running check with `message`, unless `condition` is true."""
    if not condition:
        raise _Wrong(message)


def expect(
    got: Any,
    wanted: ArrayLike,
    what: str,
    mistakes: Mapping[str, ArrayLike] | None = None,
    tolerance: float = 1e-6,
) -> None:
    """Fail the running check unless `got` has the shape of `wanted`, and nearly its values.

    Parameters
    ----------
    got, wanted
        The reader's result and the oracle's.
    what
        Names the result in the message, such as ``"hedge([1, 0], eta=2)"``.
    mistakes
        From a diagnosis to the result that this mistake gives. The first that matches is shown.
    tolerance
        The error allowed, both absolute and relative.
    """
    right = np.asarray(wanted, float)
    try:
        found = validate.floats(what, got)
    except ValueError:
        raise _Wrong(f"{what} is {got!r:.80}, but it should be {_shown(right)}.") from None

    def matches(other: ArrayLike) -> bool:
        same_shape = found.shape == np.shape(other)
        return same_shape and np.allclose(found, other, tolerance, tolerance, equal_nan=True)

    if matches(right):
        return
    if found.shape != right.shape:
        fault = f"{what} has shape {found.shape}, but it should have shape {right.shape}."
    elif right.size <= 6:
        fault = f"{what} is {_shown(found)}, but it should be {_shown(right)}."
    else:
        at = validate.first(~np.isclose(found, right, tolerance, tolerance, equal_nan=True))
        fault = (
            f"{what} has {_shown(found[at])} at {list(at)}, but should have {_shown(right[at])}."
        )
    diagnosis = next((text for text, value in (mistakes or {}).items() if matches(value)), "")
    raise _Wrong(f"{fault}\n{diagnosis}".strip())


def _shown(values: Any) -> str:
    if np.ndim(values) == 0:
        return f"{float(values):.7g}"
    return f"[{', '.join([*map(_shown, values[:6]), *['…'] * (len(values) > 6)])}]"


def exercise(name: str, *answers: Any) -> Verdict:
    """Run the checks of one of the book's exercises on your `answers`, and return the verdict.

    A wrong or unfinished answer raises nothing. The verdict shows itself as a list of checks, and
    its ``state`` is ``"passed"``, ``"failed"`` or ``"not yet"``.

    Parameters
    ----------
    name
        ``"chapter.exercise"``, as the exercise's cell gives it.
    *answers
        The functions, classes or values that the exercise asks for.

    Examples
    --------
    >>> def hedge_laws(rewards, eta):
    ...     raise NotImplementedError
    >>> exercise("online_learning.hedge_laws", hedge_laws).state
    'not yet'
    """
    found = find(name)
    called: set[str] = set()
    guarded = [_guarded(a, found.without, called) if inspect.isfunction(a) else a for a in answers]
    for check in found.checks:
        try:
            inspect.signature(check).bind(*answers)
        except TypeError:
            wanted = ", ".join(inspect.signature(check).parameters)
            raise ValueError(f"{name} takes ({wanted}), but got {len(answers)} answers") from None
    # Overflow is reported through the result that it spoils, and checks need no progress bar.
    with np.errstate(all="ignore"), progress.listening(lambda *_: None):
        findings = [_finding(check, guarded) for check in found.checks]
    if found.without:
        findings.append(_own_work(found, called, findings))
    caller = sys._getframe(1)
    cell = "".join(linecache.getlines(caller.f_code.co_filename))
    verdict = Verdict(name, found.title, tuple(findings), cell)
    verdict.show_if_hidden(caller)
    return verdict


def find(name: str) -> Exercise:
    """Return the exercise called ``"chapter.exercise"``."""
    files = Path(__file__).parent.glob("[a-z]*.py")
    chapters = sorted(path.stem for path in files if path.stem not in ("checking", "tracing"))
    chapter, _, short = str(name).partition(".")
    validate.one_of(f"the chapter in {name!r}", chapter, chapters)
    module = importlib.import_module(f"{__package__}.{chapter}")
    offered = {key: value for key, value in vars(module).items() if isinstance(value, Exercise)}
    return offered[validate.one_of(f"the exercise in {name!r}", short, offered)]


def _guarded(
    function: Callable[..., Any], forbidden: Mapping[str, Any], called: set[str]
) -> Callable[..., Any]:
    """Hand `function` copies of its arrays, so that it cannot change what an oracle reads.

    What it calls of the `forbidden` is added to `called`.
    """

    def own(value: Any) -> Any:
        return value.copy() if isinstance(value, np.ndarray) else value

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        with noting_calls(forbidden, called) if forbidden else nullcontext():
            result = function(*map(own, args), **{key: own(v) for key, v in kwargs.items()})
        require(result is not None, f"{function.__name__} returned None. Is “return” missing?")
        return result

    return call


def _own_work(found: Exercise, called: set[str], others: list[Finding]) -> Finding:
    wants = f"Does without {' and '.join(found.without)}."
    if called:
        used = " and ".join(sorted(called))
        return Finding(wants, "failed", f"Your code uses {used}: write that part yourself.")
    # Code that stops early may not have come to its call.
    finished = all(finding.state == "passed" for finding in others)
    return Finding(wants, "passed" if finished else "not yet")


def _finding(check: Callable[..., None], answers: list[Any]) -> Finding:
    wants = " ".join(str(check.__doc__).split())
    try:
        check(*answers)
    except NotImplementedError:
        return Finding(wants, "not yet")
    except _Wrong as fault:
        return Finding(wants, "failed", str(fault))
    except Exception as error:
        message = "".join(traceback.format_exception_only(error)).strip()[:1000]
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if is_readers(frame.filename)]
        if not own:
            return Finding(wants, "failed", message)
        last = own[-1]
        return Finding(wants, "failed", f"Line {last.lineno}, {last.line}: {message}", last.lineno)
    return Finding(wants, "passed")
