"""What the website's worker calls: run the text of a cell, and answer in JSON."""

import ast
import functools
import io
import json
import linecache
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any, TypeAlias

import numpy as np

import omdp_lib
from omdp_lib.core import progress
from omdp_lib.view.chart import Chart
from omdp_lib.view.lab import Lab
from omdp_lib.view.verdict import Verdict

Shown: TypeAlias = Lab | Chart | Verdict

CELL = "<cell>"
"""The file name of a cell in a traceback."""

MOST_TEXT = 10_000
"""How many characters of a run's printed output, or of its error, reach the page."""

_LAST_LINE = "its last line must be a lab, a chart or a call of om.exercise"

_NO_PACKAGE = (
    "The page has only om, numpy and the standard library. To draw, end with a chart, such as "
    "result.chart(). For other packages, download the notebook."
)


class _Abandoned(BaseException):
    """Nobody wants the result any more. A cell's own ``except Exception`` does not catch it."""


class _Printer(io.TextIOBase):
    """A stream that passes on the first `MOST_TEXT` characters, and then says that it stopped."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self.show, self.room = show, MOST_TEXT

    def write(self, text: str) -> int:
        if text and self.room >= 0:
            cut = f"\n[Output stops here, after {MOST_TEXT:,} characters.]"
            self.show(text[: self.room] + cut * (len(text) > self.room))
            self.room -= len(text)
        return len(text)


def _no_input(prompt: object = "") -> str:
    raise RuntimeError("input() does not work in the page: give the lab a control instead")


@functools.lru_cache(maxsize=32)
def evaluate(source: str) -> Shown:
    """Execute a cell with `om` and `np` in scope, and return what ends it.

    Lines that only print or assign may follow, as when a reader looks into a failed check.
    """
    cell = ast.parse(source, CELL)
    scope = {"__name__": "__main__", "om": omdp_lib, "np": np, "input": _no_input}
    compile(cell, CELL, "exec")  # so that no line runs before a later one's syntax error
    shown = None
    for statement in cell.body:
        if not isinstance(statement, ast.Expr):
            exec(compile(ast.Module([statement], []), CELL, "exec"), scope)
            continue
        value = eval(compile(ast.Expression(statement.value), CELL, "eval"), scope)
        if isinstance(value, Shown) or not isinstance(shown, Shown):
            shown = value
    if shown is None:
        raise ValueError(f"the cell shows nothing: {_LAST_LINE}")
    if not isinstance(shown, Shown):
        hint = "Add .chart() to it" if hasattr(shown, "chart") else "To see a value, print it"
        raise ValueError(f"the cell ends in a {type(shown).__name__}, but {_LAST_LINE}. {hint}.")
    return shown


def run(
    source: str,
    values: str,
    report: Callable[[float | None, str | None], bool],
    send: Callable[[str], None] = lambda message: None,
    fresh: bool = False,
) -> str:
    """Return, as JSON, what the cell `source` shows with its controls at the JSON `values`.

    The answer's ``kind`` is "chart", "verdict", "error" or "abandoned".

    Parameters
    ----------
    report
        Takes the fraction done and a partial chart in JSON, either of which may be None, and
        returns whether to go on.
    send
        Takes messages in JSON while the cell runs, of the kinds "printed" and "controls".
    fresh
        True for a cell that a reader has just edited. It is executed even if it has been before,
        its controls are sent, and values that they no longer allow give way to the defaults.

    Examples
    --------
    >>> json.loads(run("1 / 0", "{}", lambda fraction, chart: True))["message"]
    'ZeroDivisionError: division by zero'
    """

    def watch(fraction: float | None, chart: Chart | None) -> None:
        if not report(fraction, None if chart is None else _json(chart.to_dict())):
            raise _Abandoned

    linecache.cache[CELL] = (len(source), None, [f"{line}\n" for line in source.split("\n")], CELL)
    printer: Any = _Printer(lambda text: send(_json({"kind": "printed", "text": text})))
    if fresh:
        evaluate.cache_clear()
    try:
        with redirect_stdout(printer), redirect_stderr(printer):
            with progress.listening(lambda fraction, preview: watch(fraction, None)):
                shown = evaluate(source)
            if isinstance(shown, Verdict):
                return _json({"kind": "verdict", "verdict": shown.to_dict()})
            settings = json.loads(values)
            if fresh:
                lab = shown if isinstance(shown, Lab) else Lab(lambda: shown, {})
                settings = lab.fitting(settings)
                spec = lab.to_dict() | ({} if lab is shown else {"title": "Your chart"})
                send(_json({"kind": "controls", "lab": spec, "values": settings}))
            chart = shown.compute(settings, watch) if isinstance(shown, Lab) else shown
            return _json({"kind": "chart", "chart": chart.to_dict()})
    except _Abandoned:
        return _json({"kind": "abandoned"})
    except BaseException as error:  # a cell may call exit()
        return _json({"kind": "error", **_explained(error)})


def _explained(error: BaseException) -> dict[str, Any]:
    """Return the error's message, a traceback of the cell's own frames, and the line to mark."""
    told = traceback.TracebackException.from_exception(error)
    own = traceback.StackSummary.from_list([f for f in told.stack if f.filename == CELL])
    where, said = own.format(), list(told.format_exception_only())
    line = own[-1].lineno if own else None
    if isinstance(error, SyntaxError) and error.filename == CELL:
        where, said, line = said[:-1], said[-1:], error.lineno
    message = "".join(said).strip().removeprefix(f"{type(error).__module__}.")
    if isinstance(error, ModuleNotFoundError):
        message += f". {_NO_PACKAGE}"
    text = "".join(where).replace(f'  File "{CELL}", line', "Line")
    return {"message": message[:MOST_TEXT], "traceback": text[-MOST_TEXT:], "line": line}


def _json(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"), allow_nan=False)
