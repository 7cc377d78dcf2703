"""The API as a process of its own, started the way an operator starts it."""

import re
from contextlib import contextmanager

import httpx

from tests.support.commands import start


@contextmanager
def serve_process(settings, *arguments):
    """Yields an HTTP client, with paths relative to /api/v1."""
    with start(settings, "serve", "--port", "0", *arguments, stderr=None) as process:
        try:
            url = re.search(r"http://\S+/api/v1", process.stdout.readline())[0]
            with httpx.Client(base_url=url, timeout=60) as client:
                client.get("/profile")  # the port is open before the app has started
                yield client
        finally:
            process.terminate()
