"""What a notebook receives when a chart or a lab ends a cell."""

import inspect
import linecache
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from IPython.core.getipython import get_ipython

from omdp_lib.view.embed import figure_html

WIDGET = "application/vnd.jupyter.widget-view+json"

NO_CONTROLS = (
    "<p><em>This lab's controls need a running notebook with ipywidgets. If that was installed "
    "just now, save the notebook, reload the browser's page, and run the cell again.</em></p>"
)


def mime_bundle(
    text: str, chart: dict[str, Any], png: bytes, lab: dict[str, Any] | None = None
) -> dict[str, Any]:
    """Return the MIME bundle of a `chart` drawn as `png`, and of the `lab` that made it."""
    # The HTML holds the picture already, so a second copy would double a saved notebook.
    # A build keeps only one entry of the bundle, and for print it needs the bare picture.
    bundle = {"text/html": figure_html(chart, png, lab), "text/plain": text}
    return {**bundle, "image/png": png} if building_the_book() else bundle


def with_widget(bundle: dict[str, Any], widget: Any) -> dict[str, Any]:
    """Add a widget to `bundle`, whose HTML is then seen only where widgets cannot be shown."""
    # Spelt out, because Colab's ipywidgets 7 has no _repr_mimebundle_.
    view = {"model_id": widget.model_id, "version_major": 2, "version_minor": 0}
    return bundle | {WIDGET: view, "text/html": bundle["text/html"] + NO_CONTROLS}


def cell_text(function: Callable[..., Any]) -> str:
    """Return the whole cell that defined `function`, which IPython files in linecache."""
    return "".join(linecache.getlines(inspect.unwrap(function).__code__.co_filename))


def building_the_book() -> bool:
    """Tell whether the notebook runs for the site or the PDF, where no kernel will be behind it."""
    return bool(os.environ.get("OMDP_SITE"))


@contextmanager
def failing_the_cell() -> Iterator[None]:
    """Mark the running cell as failed on an error, which IPython alone would only print."""
    try:
        yield
    except Exception as error:
        shell = get_ipython()
        if shell is not None and shell.displayhook.exec_result is not None:
            shell.displayhook.exec_result.error_in_exec = error
        raise
