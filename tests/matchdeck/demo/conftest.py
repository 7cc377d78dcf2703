import re
from contextlib import contextmanager

import pytest

from tests.support import commands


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
