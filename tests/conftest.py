import os
from contextlib import contextmanager

import pytest


@contextmanager
def needing_a_browser():
    """Yield `omdp_site.chromium`. Without its browser a test is skipped, except in CI."""
    from omdp_site import chromium  # absent where `make test-lowest` runs

    try:
        yield chromium
    except chromium.NoBrowserError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def browser():
    """Chromium, as Playwright drives it."""
    with needing_a_browser() as chromium, chromium.launch() as launched:
        yield launched
