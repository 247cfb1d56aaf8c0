"""What the checks of an exercise found, as plain data that a notebook and the website show."""

import ast
import sys
from dataclasses import asdict, dataclass
from html import escape
from types import FrameType
from typing import Any, Literal

from omdp_lib.view.embed import attribute

State = Literal["passed", "failed", "not yet"]

SIGNS = {"passed": "✓", "failed": "✗", "not yet": "○"}


@dataclass(frozen=True)
class Finding:
    """One check: what it `wants`, what is wrong if it failed, and the `line` that raised."""

    wants: str
    state: State
    message: str = ""
    line: int | None = None


@dataclass(frozen=True, repr=False)
class Verdict:
    """The `findings` of the exercise `name` on an answer. `source` is the text of its cell."""

    name: str
    title: str
    findings: tuple[Finding, ...]
    source: str = ""

    @property
    def state(self) -> State:
        """``"failed"`` if any check failed, ``"passed"`` if all passed, or else ``"not yet"``."""
        states = {finding.state for finding in self.findings}
        return "failed" if "failed" in states else "passed" if states == {"passed"} else "not yet"

    @property
    def summary(self) -> str:
        """The verdict in a sentence."""
        passed = sum(finding.state == "passed" for finding in self.findings)
        count = f"{passed} of {len(self.findings)} checks pass."
        return {
            "passed": f"Solved: {count}",
            "failed": count,
            "not yet": "Not yet: write your code in place of “raise NotImplementedError”.",
        }[self.state]

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict as data that JSON can carry."""
        findings = [asdict(finding) | {"sign": SIGNS[finding.state]} for finding in self.findings]
        return {
            "name": self.name,
            "state": self.state,
            "summary": self.summary,
            "findings": findings,
        }

    def show_if_hidden(self, caller: FrameType) -> None:
        """Show the verdict now if `caller` is a notebook's cell that drops it, and goes on.

        A notebook shows only a cell's last value, so a print after the check would hide it.
        """
        ipython = sys.modules.get("IPython")
        shell = ipython and ipython.get_ipython()
        if not ipython or not shell or caller.f_locals is not shell.user_ns:
            return
        for statement in ast.parse(shell.transform_cell(self.source)).body[:-1]:
            call = statement.value if isinstance(statement, ast.Expr) else None
            here = statement.lineno <= caller.f_lineno <= (statement.end_lineno or 0)
            if here and isinstance(call, ast.Call) and ast.unparse(call.func).endswith("exercise"):
                ipython.display.display(self)

    def __repr__(self) -> str:
        lines = (
            f"{SIGNS[f.state]} {f.wants}" + (f"\n    {f.message}" if f.message else "")
            for f in self.findings
        )
        return "\n".join([self.summary, *lines])

    def _repr_html_(self) -> str:
        # The website gives an editor to every cell that is still to be solved.
        spec = {
            "name": self.name,
            "title": self.title,
            "source": self.source,
            "verdict": self.to_dict(),
        }
        data = "" if self.state == "passed" else attribute("data-exercise", spec)
        items = "".join(
            f'<li data-state="{f.state}"><span role="img" aria-label="{f.state}">{SIGNS[f.state]}'
            f"</span> {escape(f.wants)}<div>{escape(f.message)}</div></li>"
            for f in self.findings
        )
        return (
            f'<div class="omdp-verdict tex2jax_ignore mathjax_ignore"{data}>'
            f'<p data-state="{self.state}"><strong>{escape(self.summary)}</strong></p>'
            f'<ul style="list-style: none; padding: 0">{items}</ul></div>'
        )
