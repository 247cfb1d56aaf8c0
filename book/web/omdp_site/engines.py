"""Open a page in each of the three browser engines, and run scripts in it.

Playwright drives only its own builds of Firefox and WebKit. These are the system's, so Firefox is
driven by Mozilla's Marionette, and WebKit by Selenium on a virtual display.
"""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from omdp_site import chromium

PATIENCE = 240
"""Seconds that a browser's start, a page or a script may take."""

WIDTH, HEIGHT = chromium.LAPTOP["width"], chromium.LAPTOP["height"]


class Tab(NamedTuple):
    """`visit` opens an address. `evaluate` awaits the text of a function, given one argument."""

    visit: Callable[[str], Any]
    evaluate: Callable[[str, Any], Any]


def _program(name: str, package: str) -> str:
    if path := shutil.which(name):
        return path
    raise chromium.NoBrowserError(f"{name} is missing. On Debian: apt-get install {package}")


def _called(function: str) -> str:
    return f"return ({function})(arguments[0])"


@contextmanager
def _chromium() -> Iterator[Tab]:
    with chromium.launch() as browser:
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        page.set_default_timeout(1000 * PATIENCE)
        yield Tab(page.goto, page.evaluate)


@contextmanager
def _firefox() -> Iterator[Tab]:
    from marionette_driver.marionette import Marionette  # type: ignore[import-untyped]
    from selenium.webdriver.common.utils import free_port

    program = _program("firefox-esr", "firefox-esr")
    with TemporaryDirectory() as folder:
        driver = Marionette(
            app="fxdesktop",  # or it logs all that it finds out about the program
            bin=str(Path(program).resolve()),
            port=free_port(),
            headless=True,
            prefs={"network.dns.disabled": True},  # so it can reach only the site
            workspace=folder,
            gecko_log=str(Path(folder, "log")),
            startup_timeout=PATIENCE,
        )
        try:
            driver.start_session()
            driver.timeout.script = PATIENCE
            driver.set_window_rect(width=WIDTH, height=HEIGHT)
            yield Tab(
                driver.navigate,
                lambda code, given: driver.execute_script(_called(code), [given], sandbox=None),
            )
        finally:
            driver.cleanup()


@contextmanager
def _display() -> Iterator[str]:
    """Start an X server with no screen, and yield its name."""
    command = [_program("Xvfb", "xvfb"), "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout is not None
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


@contextmanager
def _webkit() -> Iterator[Tab]:
    from selenium.webdriver.support.wait import WebDriverWait
    from selenium.webdriver.webkitgtk import options, service, webdriver

    program = _program("WebKitWebDriver", "webkit2gtk-driver")
    with _display() as display:
        server = service.Service(program, env=os.environ | {"DISPLAY": display})
        with webdriver.WebDriver(options.Options(), server) as driver:
            driver.command_executor.client_config.timeout = PATIENCE  # type: ignore[union-attr]
            driver.set_script_timeout(PATIENCE)

            def visit(url: str) -> None:
                """This driver may return before the page has loaded."""
                driver.execute_script("window.left = true")
                driver.get(url)
                loaded = "return !window.left && document.readyState == 'complete'"
                WebDriverWait(driver, PATIENCE, 0.02).until(lambda _: driver.execute_script(loaded))

            yield Tab(visit, lambda code, given: driver.execute_script(_called(code), given))


ENGINES = {"Chromium": _chromium, "Firefox": _firefox, "WebKit": _webkit}
"""Each starts a browser with an empty cache and yields a `Tab`, or raises `NoBrowserError`."""
