"""Find the book's notebooks and the labs in them, without running the other cells."""

import ast
import functools
import linecache
from dataclasses import dataclass
from pathlib import Path

import nbformat
import numpy as np

import omdp_lib as om

BOOK = Path(__file__).parents[2] / "book"


@dataclass(frozen=True)
class LabCell:
    """A cell that defines the lab `name`. `source` is the text of the whole cell."""

    notebook: Path
    name: str
    source: str

    @property
    def id(self):
        return f"{self.notebook.stem}-{self.name}"

    def execute(self):
        """Run the cell alone, with only `om` and `np` defined, and return its lab."""
        filename = f"<{self.id}>"
        linecache.cache[filename] = (len(self.source), None, self.source.splitlines(True), filename)
        namespace = {"__name__": "__main__", "om": om, "np": np}
        exec(compile(self.source, filename, "exec"), namespace)
        return namespace[self.name]


def find_notebooks(book=BOOK):
    """Return the paths of the book's own notebooks."""
    return [
        path
        for path in sorted(book.rglob("*.ipynb"))
        if not {"_build", ".ipynb_checkpoints", "node_modules"} & set(path.relative_to(book).parts)
    ]


def read_cells(notebook):
    return nbformat.read(notebook, as_version=4).cells


def lab_names(source):
    """Return the names of the functions in `source` that `om.lab(...)` decorates."""
    if "om.lab" not in source:
        return []
    return [
        node.name
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef)
        and any(ast.unparse(decorator).startswith("om.lab(") for decorator in node.decorator_list)
    ]


@functools.cache
def find_labs(book=BOOK):
    """Return a `LabCell` for each lab of the book, in the order in which a page shows them."""
    return [
        LabCell(notebook, name, cell.source)
        for notebook in find_notebooks(book)
        for cell in read_cells(notebook)
        if cell.cell_type == "code"
        for name in lab_names(cell.source)
    ]
