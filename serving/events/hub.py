"""This process's sockets, and the one Redis subscriber that feeds them all.

A listener gets `READY` when Redis confirms its subscription. After a lost connection every
listener is subscribed anew and gets another, since frames may have been missed.
"""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from prometheus_client import Gauge
from redis.asyncio import RedisCluster
from redis.asyncio.connection import AbstractConnection

from infra.store import arrays, keys
from infra.store.postgres import load_queries
from serving.auth.authenticator import LOCKED_OUT
from serving.core.services import Services
from serving.events.frames import READY
from serving.events.listener import Close, Listener

SQL = load_queries(__file__)
SOCKETS = Gauge("matchdeck_sockets", "Open event sockets.", multiprocess_mode="livesum")
SOCKETS_PER_PERSON = 10
PING_SECONDS, SILENCE_SECONDS = 3, 10
SWEEP_SECONDS = 1


class Hub:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._listeners: dict[bytes, list[Listener]] = {}  # by channel, oldest first
        self._commands = asyncio.Queue[tuple[str, bytes]]()
        self._unconfirmed = deque[Listener]()  # in the order of their SUBSCRIBE commands
        self._server_run: int | None = None

    @contextmanager
    def listening(self, person: int) -> Iterator[Listener]:
        channel, listener = keys.events(person).encode(), Listener(person)
        listeners = self._listeners.setdefault(channel, [])
        listeners.append(listener)
        for oldest in listeners[:-SOCKETS_PER_PERSON]:  # most likely a phone that lost its signal
            oldest.end(Close.replaced)
        self._subscribe(channel, listener)
        try:
            with SOCKETS.track_inprogress():
                yield listener
        finally:
            listeners.remove(listener)
            if not listeners:
                del self._listeners[channel]
                self._commands.put_nowait(("UNSUBSCRIBE", channel))

    async def run_subscriber(self) -> None:
        """Serve one connection to Redis, until it fails."""
        self._commands, self._unconfirmed = asyncio.Queue(), deque()
        for channel, listeners in self._listeners.items():
            for listener in listeners:
                self._subscribe(channel, listener)
        connection = await self._new_connection()
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                await connection.connect()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._write(connection))
                tasks.create_task(self._read(connection))
        finally:
            await connection.disconnect(nowait=True)

    async def close_departed(self) -> None:
        """Asks Postgres, so it works whoever banned or deleted a person, and without Redis."""
        if people := [listeners[0].person for listeners in self._listeners.values()]:
            for row in await self._services.fetch(SQL["departed"], people=arrays.literal(people)):
                for listener in self._listeners.get(keys.events(row.id).encode(), ()):
                    listener.end(Close.banned if row.status in LOCKED_OUT else Close.no_profile)

    async def notice_failover(self) -> None:
        """A socket outlives it, but its client may now hold messages that the database lost."""
        (row,) = await self._services.fetch(SQL["server_run"])
        if self._server_run not in (None, row.server_run):
            for listener in chain.from_iterable(self._listeners.values()):
                listener.offer(READY)
        self._server_run = row.server_run

    def _subscribe(self, channel: bytes, listener: Listener) -> None:
        """Redis confirms a repeated SUBSCRIBE too, so each listener has one of its own."""
        self._commands.put_nowait(("SUBSCRIBE", channel))
        self._unconfirmed.append(listener)

    async def _new_connection(self) -> AbstractConnection:
        """A bare one: redis-py's PubSub would reconnect by itself and hide the gap."""
        client = self._services.redis.client
        server = (
            (await client.initialize()).get_random_node()  # each hears what any node publishes
            if isinstance(client, RedisCluster)
            else client.connection_pool
        )
        # With a socket timeout, redis-py writes under `wait_for`, which on Python 3.11 can swallow
        # a cancellation; the writer would then outlive its reader. So the deadlines are ours.
        options: dict[str, Any] = server.connection_kwargs | {"socket_timeout": None}
        return server.connection_class(**options)

    async def _write(self, connection: AbstractConnection) -> None:
        while True:
            try:
                async with asyncio.timeout(PING_SECONDS):
                    command = await self._commands.get()
            except TimeoutError:
                command = "PING", b""  # so that silence can only mean a dead connection
            await connection.send_command(*command)

    async def _read(self, connection: AbstractConnection) -> None:
        while True:
            async with asyncio.timeout(SILENCE_SECONDS):
                reply = await connection.read_response()
            match reply:
                case [b"message", channel, data]:
                    text = data.decode()
                    for listener in self._listeners.get(channel, ()):
                        listener.offer(text)
                case [b"subscribe", _, _]:
                    self._unconfirmed.popleft().offer(READY)


async def subscribe(services: Services) -> None:
    await services.shared(Hub).run_subscriber()


async def sweep(services: Services) -> None:
    while True:
        await services.shared(Hub).notice_failover()
        await asyncio.sleep(SWEEP_SECONDS)
        await services.shared(Hub).close_departed()
