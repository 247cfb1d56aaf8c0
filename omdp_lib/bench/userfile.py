"""Find the learners and instances in a user's own Python file."""

import ast
import inspect
import sys
import traceback
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from omdp_lib.bench.sweeps.entries import Grid, Tuned, make_learner
from omdp_lib.game.cumulative import CumulativeLearner
from omdp_lib.game.learner import Learner


def load_file(path: Path) -> ModuleType:
    """Run the file as an import would, with its folder first on the path."""
    if path.suffix != ".py" or not path.is_file():
        raise ValueError(
            f"{path} is not a Python file" if path.exists() else f"{path} does not exist"
        )
    sys.path.insert(0, str(path.resolve().parent))
    # Cached bytecode goes by a file's size and second, and so can miss a quick edit.
    sys.dont_write_bytecode = True
    name = path.stem if path.stem.isidentifier() and path.stem not in sys.modules else "user_file"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path.resolve())
    try:
        exec(compile(path.read_bytes(), module.__file__, "exec", dont_inherit=True), vars(module))
    except SystemExit:
        raise ValueError(
            f'{path} exits when it is imported: put its script under if __name__ == "__main__":'
        ) from None
    except Exception as error:
        frames = error.__traceback__ and error.__traceback__.tb_next
        story = "".join(traceback.format_exception(type(error), error, frames))
        raise ValueError(f"{path} cannot be imported.\n{story.rstrip()}") from None
    return module


def find_learners(
    module: ModuleType, named: Sequence[str], options: Mapping[str, Mapping[str, Any]]
) -> tuple[dict[str, Any], list[str]]:
    """Return the learners by name, and notes on classes that were passed over.

    `named` holds classes or calls such as ``"Mine(eta=0.1)"``. `options` maps ``"set"``,
    ``"grid"`` and ``"tune"`` to arguments, which go to every class that takes them.
    """
    if not named and "LEARNERS" in vars(module):
        if any(options.values()):
            raise ValueError("the file has LEARNERS, so --set, --grid and --tune need a --learner")
        return module.LEARNERS, []
    if options["grid"] and options["tune"]:
        raise ValueError("give --grid or --tune, and not both")
    calls = {text: _call(module, text) for text in named} or _classes(module)
    learners, notes, unused = {}, [], {name for given in options.values() for name in given}
    for name, call in calls.items():
        takes = inspect.signature(call.func).parameters
        anything = any(one.kind is one.VAR_KEYWORD for one in takes.values())
        fixed, grid, tune = (
            {key: value for key, value in options[kind].items() if anything or key in takes}
            for kind in ("set", "grid", "tune")
        )
        unused -= {*fixed, *grid, *tune}
        if twice := [
            k
            for k in (*fixed, *grid, *tune)
            if k in call.keywords or (k in fixed and k in grid | tune)
        ]:
            raise ValueError(f"{name} is given {twice[0]} twice")
        make = partial(call, **fixed)
        try:
            inspect.signature(call.func).bind(*call.args, **make.keywords, **grid, **tune)
        except TypeError as error:
            notes.append(f'{name} is passed over ({error}): use --set, or --learner "{name}(...)".')
            if named:
                raise ValueError(f"cannot make {name}: {error}") from None
            continue
        if fixed:
            name += f"({', '.join(f'{key}={value}' for key, value in fixed.items())})"
        several = Tuned if tune else Grid
        learners[name] = several(make, **grid, **tune) if grid or tune else make_learner(make)
    if unused:
        raise ValueError(f"none of {', '.join(calls)} takes the argument {min(unused)!r}")
    if not learners:
        raise ValueError("\n".join(notes))
    return learners, notes


def _classes(module: ModuleType) -> dict[str, "partial[Learner]"]:
    """Return the public learners that the file defines, but for bases that cannot play."""
    found = {
        name: partial(cls)
        for name, cls in vars(module).items()
        if isinstance(cls, type) and issubclass(cls, Learner)
        if cls.__module__ == module.__name__ and name == cls.__name__ and not name.startswith("_")
        if cls.act is not Learner.act and not inspect.isabstract(cls)
        if getattr(cls, "law", None) is not CumulativeLearner.law
    }
    if not found:
        raise ValueError(
            f"{Path(str(module.__file__)).name} defines no subclass of om.Learner with an act() "
            "method. Name a class that it imports with --learner"
        )
    return found


def _call(module: ModuleType, text: str) -> "partial[Learner]":
    try:
        node = ast.parse(text.strip(), mode="eval").body
        call = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
        arguments = [ast.literal_eval(one) for one in call.args]
        keywords = {str(one.arg): ast.literal_eval(one.value) for one in call.keywords}
    except (SyntaxError, ValueError):
        raise ValueError(
            f"--learner is {text!r}, but it must be a name, or a call with plain values "
            'such as "Mine(eta=0.1)"'
        ) from None
    name = ast.unparse(call.func)
    if not callable(vars(module).get(name)):
        raise ValueError(f"--learner is {text!r}, but the file has no class {name}")
    return partial(vars(module)[name], *arguments, **keywords)
