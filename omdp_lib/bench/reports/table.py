"""A table of text, shown in a terminal, in a notebook or in LaTeX."""

import html
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from omdp_lib.game.storage import archive

_LATEX = {c: "\\" + c for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    '"': "''",
    "`": "{`}",
    # After the \\ that ends a row, these two would be read as its options.
    "[": "{[}",
    "*": "{*}",
    "-": "-{}",
    "−": "$-$",
    "±": r"$\pm$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "×": r"$\times$",
    "√": r"$\surd$",
    "∞": r"$\infty$",
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
    "–": "--",
    "µ": r"$\mu$",
}
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u030b\u030c\u0327"


def escape(text: str) -> str:
    r"""Return LaTeX that prints `text`. A character that pdflatex lacks is given by its number.

    >>> print(escape("my_algo, η=50%"))
    my\_algo, $\eta$=50\%
    """
    return "".join(map(_character, " ".join(text.split())))


def _character(c: str) -> str:
    if c in _LATEX:
        return _LATEX[c]
    if c in _GREEK:
        name = unicodedata.name(c).split()[-1].lower().replace("lamda", "lambda")
        return f"$\\{name.title() if c.isupper() else name}$"
    base, *marks = list(unicodedata.normalize("NFD", c))
    plain = " " <= base <= "~" and len(marks) <= 1 and set(marks) <= set(_ACCENTS)
    return c if (plain and c < "\u0180") or c in "ßøØłŁæÆ" else f"{{[}}U+{ord(c):04X}]"


class Bold(str):
    """An entry to be emphasised."""


@dataclass(frozen=True, repr=False)
class Table:
    """A `header`, `rows` of text and a `caption`. A rule follows the first `own` rows."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str
    own: int = 0

    def latex(self) -> str:
        r"""Return a ``table`` environment, which needs the packages booktabs and graphicx.

        It shrinks if it is wider than the line.
        """

        def line(row: Sequence[str]) -> str:
            cells = (rf"\textbf{{{escape(c)}}}" if isinstance(c, Bold) else escape(c) for c in row)
            return " & ".join(cells) + r" \\"

        body = [line(row) for row in self.rows]
        if 0 < self.own < len(body):
            body.insert(self.own, r"\midrule")
        lines = [
            r"% Needs \usepackage{booktabs,graphicx}",
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\caption{{{escape(self.caption)}}}",
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}",
            *(r"\toprule", line(self.header), r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def save(self, path: archive.File, overwrite: bool = False) -> None:
        """Write `latex` to a file."""
        archive.write_bytes(path, self.latex().encode(), overwrite)

    def __repr__(self) -> str:
        rows = [[f"*{c}" if isinstance(c, Bold) else c for c in row] for row in self.rows]
        first, *widths = (max(map(len, column)) for column in zip(self.header, *rows, strict=True))
        lines = [
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])
            for name, *cells in (self.header, *rows)
        ]
        rule = "-" * len(lines[0])
        if 0 < self.own < len(rows):
            lines.insert(1 + self.own, rule)
        caption = textwrap.fill(self.caption.replace("Bold:", "Starred:"), 100)
        return "\n".join([caption, "", lines[0], rule, *lines[1:]])

    def _repr_html_(self) -> str:
        def line(row: Sequence[str], tag: str) -> str:
            texts = [
                f"<b>{html.escape(c)}</b>" if isinstance(c, Bold) else html.escape(c) for c in row
            ]
            style = "white-space:nowrap;padding:0.15em 0.4em;text-align:"
            sides = ["left"] + ["right"] * (len(row) - 1)
            cells = (
                f'<{tag} style="{style}{s}">{t}</{tag}>' for s, t in zip(sides, texts, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        body = "".join(line(row, "td") for row in self.rows)
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="font-size:0.8em">'
            f'<div style="overflow-x:auto"><table><thead>{line(self.header, "th")}</thead>'
            f"<tbody>{body}</tbody></table></div><p>{html.escape(self.caption)}</p></div>"
        )
