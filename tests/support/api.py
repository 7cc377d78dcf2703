"""The API on a real socket, in a thread of the test's process, and its conventions."""

import threading
from contextlib import contextmanager

import httpx
import uvicorn

from serving.app import PREFIX, create_app
from tests.support.waiting import eventually


@contextmanager
def serve(settings, *, worker=True, app=None):
    app = app or create_app(settings, worker=worker)
    config = uvicorn.Config(app, port=0, log_config=None)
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


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def problem(reply):
    assert reply.headers["content-type"] == "application/problem+json"
    return reply.status_code, reply.json()["code"]


def read_all(api, path, name, headers):
    """A whole list, read two entries at a time."""
    entries, query = [], {"limit": 2}
    while True:
        reply = api.get(path, params=query, headers=headers).json()
        entries += reply[name]
        if reply["next_cursor"] is None:
            return entries
        query["cursor"] = reply["next_cursor"]
