"""The API on a real socket, in a thread of the test's process."""

import threading
import time
from contextlib import contextmanager

import httpx
import uvicorn

from serving.app import PREFIX, create_app


def eventually(check, seconds=10):
    """Wait until `check()` is true, and return what it gave."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still {result!r} after {seconds} s"
        time.sleep(0.01)
    return result


@contextmanager
def serve(settings, *, worker=True):
    config = uvicorn.Config(create_app(settings, worker=worker), port=0, log_config=None)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        eventually(lambda: server.started, 30)
        port = server.servers[0].sockets[0].getsockname()[1]
        url = f"http://127.0.0.1:{port}{PREFIX}"
        with httpx.Client(base_url=url, timeout=30, verify=False) as client:
            yield client
    finally:
        server.should_exit = True
        thread.join()
