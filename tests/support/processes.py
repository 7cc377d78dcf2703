"""The API as a process of its own, started the way an operator starts it."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx


@contextmanager
def serve_process(settings, *arguments):
    """Yields an HTTP client, with paths relative to /api/v1."""
    names = ("home", "postgres_url", "redis_url", "redis_cluster")
    environment = {f"MATCHDECK_{name.upper()}": str(getattr(settings, name)) for name in names}
    command = [sys.executable, "-m", "matchdeck", "serve", "--port", "0", *arguments]
    with subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            url = re.search(r"http://\S+/api/v1", process.stdout.readline())[0]
            with httpx.Client(base_url=url, timeout=60) as client:
                client.get("/profile")  # the port is open before the app has started
                yield client
        finally:
            process.terminate()
