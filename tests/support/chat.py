"""A person's side of a conversation, and their socket."""

import json
import uuid
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.support.world import Person

PATIENCE = 20  # seconds


@dataclass
class Side:
    api: httpx.Client
    person: Person
    match: int

    def request(self, method, path="", **options):
        url = f"/matches/{self.match}{path}"
        return self.api.request(method, url, headers=self.person.headers, **options)

    def post(self, text="hello", client_msg_id=None):
        body = {"text": text, "client_msg_id": client_msg_id or str(uuid.uuid4())}
        return self.request("POST", "/messages", json=body)

    def say(self, text="hello", client_msg_id=None):
        return self.post(text, client_msg_id).raise_for_status().json()

    def page(self, **params):
        return self.request("GET", "/messages", params=params).raise_for_status().json()

    def texts(self, **params):
        return [message["text"] for message in self.page(**params)["messages"]]

    def read(self, seq):
        return self.request("POST", "/read", json={"seq": seq}).raise_for_status().json()

    def entry(self):
        return self.request("GET").raise_for_status().json()


def conversation(api, world):
    """Both sides of a new match."""
    a, b = world.person(), world.person()
    match = world.match(a, b)
    return Side(api, a, match), Side(api, b, match)


def open_socket(api, query="", **options):
    return connect(f"{api.base_url.copy_with(scheme='ws')}events{query}", proxy=None, **options)


@contextmanager
def listening(api, person, **options):
    """A socket that has signed in with its first frame, and is ready."""
    with open_socket(api, **options) as socket:
        socket.send(json.dumps({"token": person.token}))
        expect(socket, "ready")
        yield socket


def receive(socket):
    """The next frame. Like any client, it drops an event that it has seen."""
    seen = vars(socket).setdefault("seen", set())
    while (frame := json.loads(socket.recv(PATIENCE))).get("event_id") in seen:
        pass
    seen.update({frame.get("event_id")} - {None})
    return frame


def expect(socket, kind):
    """The next frame of this type."""
    while (frame := receive(socket))["type"] != kind:
        pass
    return frame


def close_code(socket):
    """Read on until the server closes the socket."""
    try:
        while True:
            receive(socket)
    except ConnectionClosed as closed:
        return closed.rcvd.code if closed.rcvd else None


def drained(world):
    return world.value("SELECT count(*) FROM outbox WHERE delivered_at IS NULL") == 0
