import os

import pytest


@pytest.fixture(scope="session")
def browser():
    """A Playwright browser. Without Chromium the test is skipped, except in CI."""
    from omdp_site import chromium  # absent where `make test-lowest` runs

    try:
        with chromium.launch() as launched:
            yield launched
    except chromium.NoBrowserError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
