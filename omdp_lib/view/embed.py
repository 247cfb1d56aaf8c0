"""The HTML of a chart or a lab: a picture that stands alone, and the data behind it.

The website's script finds the data and replaces the picture with a live figure. Everywhere else
the picture, its alternative text and its caption are what the reader gets.
"""

import base64
import json
from html import escape
from typing import Any


def figure_html(chart: dict[str, Any], png: bytes, lab: dict[str, Any] | None = None) -> str:
    """Return a figure that shows `png`, and carries `chart` and the `lab` that made it."""
    picture = base64.b64encode(png).decode()
    data = (attribute("data-lab", lab) if lab else "") + attribute("data-chart", chart)
    alt = escape(chart["alt"] or chart["caption"])
    # The last two classes keep MathJax from reading the text between two prices as a formula.
    return (
        f'<figure class="omdp-figure tex2jax_ignore mathjax_ignore"{data}>'
        f'<img src="data:image/png;base64,{picture}" alt="{alt}"'
        ' style="max-width: min(100%, 50rem)">'
        f"<figcaption>{escape(chart['caption'])}</figcaption></figure>"
    )


def attribute(name: str, data: Any) -> str:
    """Return `data` as JSON in an attribute. Single quotes spare JSON's many double ones."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    quoted = escape(text, quote=False).replace("'", "&#39;")
    return f" {name}='{quoted}'"
