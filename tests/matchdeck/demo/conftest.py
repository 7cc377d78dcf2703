import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import commands

QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking")


@pytest.fixture(scope="session")
def running_demo():
    """Runs `matchdeck demo`, and yields its address and the curl line that it printed."""

    @contextmanager
    def serving(settings, users):
        arguments = "demo", "--users", str(users), "--port", "0"
        log = settings.home / "log"
        with log.open("w") as errors, commands.start(settings, *arguments, stderr=errors) as demo:
            try:
                curl = next((line for line in demo.stdout if line.startswith("curl ")), None)
                assert curl, log.read_text()
                yield re.search(r"http://[^/]+", curl)[0], curl
            finally:
                demo.terminate()

    return serving


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def tabs(browser):
    """A browser window. A script error, or a request to another machine, fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on(
            "request",
            lambda r: r.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(r.url),
        )
        yield context
    assert not faults
