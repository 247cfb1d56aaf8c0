"""A page's notebook, made to stand alone: it installs the library and needs no other page."""

import re
from itertools import groupby, pairwise
from urllib.parse import urljoin

import nbformat
from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.logging import suppress_logging

from omdp_site import numbering
from omdp_site.plain import Translator

NOTE = """\
This notebook is from *{title}*, and needs the book's library. {where} \
The next cell installs it if it is missing. \
To install or upgrade it from a terminal, along with JupyterLab:

```sh
python -m pip install {wheel} jupyterlab jupyterlab-myst
```"""

BESIDE = (
    "Get `{name}` from the download menu at the top of any page of the book's site, and put it in "
    "this notebook's folder. In Colab, upload it under Files."
)

INSTALL = """\
from importlib.util import find_spec

if find_spec("omdp_lib") is None:
    if find_spec("ipywidgets") is None:
        print("When this cell has finished, save and reload the page, so that labs get controls.")
    %pip install --quiet {wheel}"""


def standalone(app: Sphinx, docname: str, wheel: str, site: str | None) -> NotebookNode:
    """Return the notebook of a page. `wheel` is the library's path under `site`, if known."""
    env = app.env
    doctree = env.get_doctree(docname)
    statements = doctree.findall(numbering.is_statement)
    translator = Translator(
        roles=_roles(app, docname, doctree, site),
        statements=(numbering.statement(env, docname, n) for n in statements),  # type: ignore[arg-type]
        exercise=lambda label: numbering.exercise(env, label)[1],
        equation=lambda label: numbering.equation(env, docname, label),
    )
    notebook = nbformat.read(env.doc2path(docname), as_version=4)
    cells = [(cell, "") for cell in _opening(app.config.html_title, wheel, site)]
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "markdown":
            pieces = [] if "remove-cell" in tags else translator.cell(cell.source)
            cells += [(new_markdown_cell(text), solves) for text, solves in pieces]
            continue
        solves = translator.solving
        if "remove-cell" in tags:
            # Later cells may use what it computes, so it stays, and folds with what it checks.
            _fold(cell, "A check of the text")
            solves = cells[-1][1]
        elif "hide-input" in tags:
            _fold(cell, "The code of a figure")
        cells.append((cell, solves))
    if works := _works(app, docname):
        cells.append((new_markdown_cell("\n\n".join(["## Works cited", *works])), ""))
    notebook.cells = [cell for cell, _ in cells]
    for k, cell in enumerate(notebook.cells):
        cell.id = cell.metadata.id = f"cell-{k}"  # Colab reads the second
    _fold_solutions(notebook, [solves for _, solves in cells])
    return notebook


def _fold_solutions(notebook: NotebookNode, solves: list[str]) -> None:
    """Collapse each solution's heading, unless that would also hide text which follows it."""
    pairs = groupby(zip(notebook.cells, solves, strict=True), key=lambda pair: pair[1])
    starts = [*(next(group) for _, group in pairs), (new_markdown_cell("# The end"), "")]
    collapsed = []
    for (first, exercise), (after, _) in pairwise(starts):
        if exercise and after.cell_type == "markdown" and re.match("#{1,4} ", after.source):
            first.metadata["jp-MarkdownHeadingCollapsed"] = True
            collapsed.append(first.id)
    notebook.metadata.colab = {"collapsed_sections": collapsed}


def _opening(title: str, wheel: str, site: str | None) -> list[NotebookNode]:
    # Always a file or an address: anyone may publish a package under the library's bare name.
    name = wheel.rpartition("/")[2]
    source = site + wheel if site else f"./{name}"
    where = f"Both come from [the book's site]({site})." if site else BESIDE.format(name=name)
    return [
        new_markdown_cell(NOTE.format(title=title, where=where, wheel=source)),
        new_code_cell(INSTALL.format(wheel=source)),
    ]


def _fold(cell: NotebookNode, title: str) -> None:
    """Fold a code cell down to a first line, in the ways of both JupyterLab and Colab."""
    cell.source = f"# @title {title}\n{cell.source}"
    cell.metadata.update(jupyter={"source_hidden": True}, cellView="form")


def _roles(
    app: Sphinx, docname: str, doctree: nodes.document, site: str | None
) -> dict[tuple[str, str], str]:
    """Let Sphinx resolve the page's references and citations, and return each as Markdown."""
    pending = {
        (match[1], match[2]): nodes.paragraph("", "", node.deepcopy())
        for node in doctree.findall(addnodes.pending_xref)
        if (match := re.fullmatch(r"[:{]([\w:-]+)[:}]`(.*)`", node.rawsource, re.DOTALL))
    }
    resolved = doctree.copy()
    resolved.extend(pending.values())
    # The page itself has warned of any that are broken.
    with suppress_logging():
        app.env.resolve_references(resolved, docname, app.builder)
    here = app.builder.get_target_uri(docname)

    def markdown(node: nodes.Node, linked: bool) -> str:
        if isinstance(node, nodes.Text):
            return node.astext()
        text = "".join(markdown(child, linked) for child in node.children)
        if isinstance(node, nodes.math):
            return f"${text}$"
        if isinstance(node, nodes.literal) and "std-numref" not in node["classes"]:
            return f"`{text}`"
        if not (linked and isinstance(node, nodes.reference) and node.get("refuri")):
            return text
        path = urljoin(here, node["refuri"])
        chapter = numbering.chapter(app.env, path.partition(".html")[0], node.astext())
        text = f"*{text}*" if chapter else text
        return (f"[{text}]({site}{path})" if site else text) + chapter

    # A cited work is listed at the end of the notebook, and needs no link.
    return {key: markdown(node, not key[0].startswith("cite")) for key, node in pending.items()}


def _works(app: Sphinx, docname: str) -> list[str]:
    """Return the bibliography's entries for the works that the page cites."""
    domain = app.env.get_domain("cite")
    references, citations = domain.citation_refs, domain.citations  # type: ignore[attr-defined]
    keys = {target.key for ref in references if ref.docname == docname for target in ref.targets}
    return [c.formatted_entry.text.render_as("text") for c in citations if c.key in keys]
