"""Every example in a docstring runs as the reference prints it, with nothing defined beforehand."""

import doctest
import importlib
import pkgutil

import pytest
from omdp_site.examples import with_imports

import omdp_lib


def docstrings():
    for found in pkgutil.walk_packages(omdp_lib.__path__, "omdp_lib."):
        if not found.name.endswith("__main__"):
            module = importlib.import_module(found.name)
            for test in doctest.DocTestFinder().find(module):
                if test.examples:
                    yield pytest.param(test.docstring, module, id=test.name)


def failures(docstring, module):
    """Return what goes wrong when the examples are pasted into a fresh Python."""
    text = "\n".join(with_imports(docstring.split("\n"), module))
    test = doctest.DocTestParser().get_doctest(text, {"__name__": "__main__"}, "it", None, 0)
    said = []
    doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(test, out=said.append)
    return "".join(said)


@pytest.mark.parametrize(("docstring", "module"), list(docstrings()))
def test_the_example_runs_as_pasted(docstring, module):
    said = failures(docstring, module)
    assert not said, said


def test_names_are_imported_from_where_users_find_them():
    module = importlib.import_module(omdp_lib.softmax.__module__)
    lines = ["Use it so.", "", "  >>> x = [softmax(np.zeros(k)) for k in (1, 2)]"]
    assert with_imports(lines, module)[2:] == [
        "  >>> import numpy as np",
        "  >>> from omdp_lib import softmax",
        lines[2],
    ]


@pytest.mark.parametrize(
    ("example", "complaint"),
    [(">>> nowhere", "NameError"), (">>> run = run\n", "NameError"), (">>> 1 + 1\n3", "Expected")],
)
def test_a_faulty_example_is_caught(example, complaint):
    assert complaint in failures(example, omdp_lib)
