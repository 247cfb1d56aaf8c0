import math

import pytest

from omdp_lib.bench.sweeps import library


@pytest.fixture(autouse=True)
def library_is_current(monkeypatch):
    """Saving a file of the library while the tests run must not switch off the reuse of work."""
    monkeypatch.setattr(library, "IMPORTED", math.inf)
