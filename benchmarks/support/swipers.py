"""A crowd of phones that swipe through outages, and note what they were told."""

import asyncio
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from benchmarks.support.wrk import request

CONNECTIONS = 32  # to each API process
PATIENCE_SECONDS = 180


@dataclass
class Sent:
    swiper: int
    target: int
    decision: str
    token: str
    retries: bool  # or else the phone gives up, and only the reconciler can make its match
    reply: dict[str, Any] | None = None


class Connection:
    """Just enough HTTP. A full client would take the processor from the servers under test."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def post(self, path: str, token: str, body: Any) -> tuple[int, bytes]:
        """The status is 0 if the connection failed."""
        try:
            self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
            reader, writer = self._streams
            writer.write(request("POST", path, token, body))
            head = await reader.readuntil(b"\r\n\r\n")
            (length,) = re.findall(rb"content-length: (\d+)", head)
            return int(head[9:12]), await reader.readexactly(int(length))
        except (OSError, asyncio.IncompleteReadError):
            self.close()
            return 0, b""

    @property
    def is_open(self) -> bool:
        return self._streams is not None

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None


class Swipers:
    def __init__(self, ports: Sequence[int]) -> None:
        self._ports = ports
        self.statuses = Counter[int]()

    async def send(self, moments: Iterator[Sequence[Sent]]) -> None:
        """The swipes of one moment leave together, each for a different API process."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            await asyncio.gather(*(self._phone(moments) for _ in range(CONNECTIONS)))

    async def _phone(self, moments: Iterator[Sequence[Sent]]) -> None:
        connections = [Connection(port) for port in self._ports]
        for swipes in moments:
            random.shuffle(connections)
            await asyncio.gather(*map(self._deliver, swipes, connections))
        for connection in connections:
            connection.close()

    async def _deliver(self, swipe: Sent, connection: Connection) -> None:
        body = {"target_id": str(swipe.target), "decision": swipe.decision}
        while True:
            was_open = connection.is_open  # a swipe that never left is always sent again
            status, reply = await connection.post("/api/v1/swipes", swipe.token, body)
            self.statuses[status] += 1
            if status == 200:
                swipe.reply = msgspec.json.decode(reply)
                return
            if status not in (0, 503) or (not swipe.retries and (status or was_open)):
                return
            await asyncio.sleep(0.1)
