"""The library's reference: docstrings in NumPy's style, with examples that can be pasted."""

import inspect
from typing import Any

from sphinx.application import Sphinx
from sphinx.ext import napoleon
from sphinx.ext.napoleon.docstring import NumpyDocstring

from omdp_site.examples import with_imports

# Napoleon's own form for attributes would read "state, action" as a type and a name.
_STYLE: Any = napoleon.Config(
    napoleon_use_param=False,
    napoleon_use_rtype=False,
    napoleon_custom_sections=[("Attributes", "params_style")],
)


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("autodoc-process-docstring", _rewrite)


def _rewrite(app: Sphinx, what: str, name: str, obj: Any, options: Any, lines: list[str]) -> None:
    # A property's docstring is that of its function.
    module = inspect.getmodule(getattr(obj, "fget", obj))
    text = with_imports(lines, module) if module else lines
    # Told that it had a property, Napoleon would take all before the first colon for a type.
    lines[:] = NumpyDocstring(text, _STYLE, what="function").lines()
