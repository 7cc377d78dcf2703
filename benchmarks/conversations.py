"""One API process with thousands of open sockets: memory, messages, match latency and paging."""

import asyncio
import gc
import random
import uuid
from collections.abc import Iterator
from time import perf_counter

import httpx
import numpy as np
import psutil
import typer
import uvloop

from benchmarks.support import rows
from benchmarks.support.chat_rows import Couple, Match, add_matches, add_swipes
from benchmarks.support.sockets import Crowd, crowd_of
from benchmarks.support.swipe_traffic import Traffic
from benchmarks.support.wrk import Load, request, wrk
from infra.settings import Settings
from infra.store.postgres import Connection, connect
from serving.auth import tokens
from tests.support import servers

# A second's load while matches are timed.
SWIPES, MESSAGES, MATCHES = 2_000, 200, 50
SWIPERS, BIG_INBOX, BIG_THREAD = 2_000, 5_000, 100_000


class Scene:
    """People online, each matched with the next, among four times as many who are not."""

    def __init__(self, settings: Settings, db: Connection, sockets: int, seconds: int) -> None:
        self.settings, self.db, self.seconds = settings, db, seconds
        people = rows.add_people(db, max(5 * sockets, 2 * BIG_INBOX))
        self.online, self.offline = people[:sockets], people[sockets:]
        self.matches = add_matches(db, self.online_couples(1), messages=20)
        add_matches(db, zip(self.offline[3:], self.offline[4:], strict=False), messages=20)
        self.tokens = {person.id: person.token(settings) for person in self.online}
        self.traffic = Traffic(settings, db, self.offline[3:], SWIPERS)

    def online_couples(self, step: int) -> list[Couple]:
        return list(zip(self.online, self.online[step:], strict=False))

    def messages(self, token_of: dict[int, str], count: int) -> Iterator[bytes]:
        for match in random.choices(self.matches, k=count):
            name = str(uuid.uuid4())
            body = {"text": f"Shall we get a coffee on Saturday? {name[:8]}", "client_msg_id": name}
            token = token_of[random.choice([match.low, match.high])]
            yield request("POST", f"/api/v1/matches/{match.id}/messages", token, body)

    def load(
        self, server: servers.Service, requests: list[bytes], rate: float = 0
    ) -> asyncio.Future[Load]:
        arguments = server.url, requests, self.seconds, 64, rate
        return asyncio.get_running_loop().run_in_executor(None, wrk, *arguments)

    async def flat_out(
        self, name: str, server: servers.Service, crowd: Crowd, token_of: dict[int, str]
    ) -> None:
        """Counts the time until the last message has reached both of its sockets."""
        requests = list(self.messages(token_of, 6_000 * self.seconds))
        before = crowd.message_frames
        load = await self.load(server, requests)
        ended, frames = perf_counter(), before + 2 * (load.requests - load.failures)
        await crowd.wait_for(lambda: crowd.message_frames >= frames, "message")
        rate = (load.requests - load.failures) / (load.seconds + perf_counter() - ended)
        print(f"{name}: {rate:,.0f} messages a second, reply p99 {load.p99_ms:.0f} ms,", end=" ")
        print(f"{load.failures} failures")


def resident(server: servers.Service) -> int:
    return psutil.Process(server.process.pid).memory_info().rss


async def textbook(scene: Scene) -> None:
    token_of = {id: tokens.issue(scene.settings, str(id)) for id in scene.tokens}
    with servers.Service(scene.settings, "benchmarks.support.chat_rival") as server:
        empty = resident(server)
        async with crowd_of(server.url, token_of.values()) as crowd:
            print(f"textbook: {(resident(server) - empty) / len(token_of) / 1000:.0f} kB a socket")
            gc.freeze()
            await scene.flat_out("textbook", server, crowd, token_of)


async def ours(scene: Scene, server: servers.Service) -> None:
    empty = resident(server)
    async with crowd_of(server.url, scene.tokens.values()) as crowd:
        print(f"ours: {(resident(server) - empty) / len(scene.tokens) / 1000:.0f} kB a socket")
        gc.freeze()  # or this process's own pauses would count as latency
        await scene.flat_out("ours", server, crowd, scene.tokens)

        swipes = scene.traffic.singles(2 * SWIPES * scene.seconds)
        swiping = scene.load(server, swipes, SWIPES)
        await scene.flat_out("ours, under swipes", server, crowd, scene.tokens)
        print(f"  beside {(await swiping).rate:,.0f} swipes a second")
        await time_matches(scene, server, crowd)


async def time_matches(scene: Scene, server: servers.Service, crowd: Crowd) -> None:
    """From when the second like was due to be sent, until both people have their frame."""
    count = MATCHES * scene.seconds
    couples = random.sample(scene.online_couples(2) + scene.online_couples(3), count)
    add_swipes(scene.db, couples)
    swipes = scene.traffic.singles(2 * SWIPES * scene.seconds)
    messages = list(scene.messages(scene.tokens, 2 * MESSAGES * scene.seconds))

    async def like_back(due: float, first: rows.Person, second: rows.Person) -> str:
        await asyncio.sleep(due - perf_counter())
        body = {"target_id": str(first.id), "decision": "like"}
        headers = {"Authorization": f"Bearer {scene.tokens[second.id]}"}
        return (await http.post("/api/v1/swipes", json=body, headers=headers)).json()["match_id"]

    async with httpx.AsyncClient(base_url=server.url, trust_env=False) as http:
        loads = scene.load(server, swipes, SWIPES), scene.load(server, messages, MESSAGES)
        times = perf_counter() + np.random.default_rng(0).uniform(0.2, scene.seconds, count)
        matches = await asyncio.gather(*map(like_back, times, *zip(*couples, strict=True)))
    await crowd.wait_for(lambda: all(len(crowd.told[match]) == 2 for match in matches), "match")
    waits = 1000 * (np.array([max(crowd.told[match].values()) for match in matches]) - times)
    p50, p99, worst = np.percentile(waits, [50, 99, 100])
    print(f"second like to both frames: p50 {p50:.0f} ms, p99 {p99:.0f} ms, worst {worst:.0f} ms")
    swiped, sent = await asyncio.gather(*loads)
    print(f"  {count} matches, beside {swiped.rate:,.0f} swipes and {sent.rate:.0f}", end=" ")
    print(f"messages a second, {swiped.failures + sent.failures} failures")


def paging(scene: Scene, server: servers.Service) -> None:
    """Full pages of 50, one request at a time."""
    (modest, popular, talker), others = scene.offline[:3], scene.offline[3:]
    add_matches(scene.db, [(modest, other) for other in others[:60]], messages=2)
    add_matches(scene.db, [(popular, other) for other in others[:BIG_INBOX]], messages=2)
    (short,) = add_matches(scene.db, [(talker, others[0])], messages=100)
    (long,) = add_matches(scene.db, [(talker, others[1])], messages=BIG_THREAD)
    scene.db.execute("VACUUM ANALYZE pairs, inbox, messages")

    headers = {"Authorization": f"Bearer {popular.token(scene.settings)}"}
    with server.client(headers=headers) as http:
        pages = [http.get("/matches").json()]
        while cursor := pages[-1]["next_cursor"]:
            pages.append(http.get(f"/matches?cursor={cursor}").json())
    last, since = pages[-2]["next_cursor"], pages[0]["since"]

    def thread(match: Match, query: str = "") -> tuple[rows.Person, str]:
        return talker, f"/matches/{match.id}/messages?{query}"

    for name, (person, path) in {
        "inbox of 60": (modest, "/matches"),
        f"inbox of {BIG_INBOX:,}, first page": (popular, "/matches"),
        f"inbox of {BIG_INBOX:,}, last page": (popular, f"/matches?cursor={last}"),
        f"inbox of {BIG_INBOX:,}, nothing new since": (popular, f"/matches?since={since}"),
        "thread of 100": thread(short),
        f"thread of {BIG_THREAD:,}, latest": thread(long),
        f"thread of {BIG_THREAD:,}, back from the middle": thread(
            long, f"before={BIG_THREAD // 2}"
        ),
        f"thread of {BIG_THREAD:,}, on from the start": thread(long, "after=0"),
    }.items():
        get = request("GET", f"/api/v1{path}", person.token(scene.settings))
        load = wrk(server.url, [get], 1, connections=1)
        print(
            f"{name}: p50 {load.p50_ms:.2f} ms, p99 {load.p99_ms:.2f} ms, {load.failures} failures"
        )


def main(sockets: int = 5_000, seconds: int = 8) -> None:
    """Each load runs for this many seconds. Ours is `matchdeck serve`, its worker included."""
    # Paging is timed as one person, who asks more often than a person may.
    with servers.installation(requests_per_minute=100_000) as settings, connect(settings) as db:
        scene = Scene(settings, db, sockets, seconds)
        db.execute("VACUUM ANALYZE")
        uvloop.run(textbook(scene))
        with servers.api(settings) as server:
            uvloop.run(ours(scene, server))
            paging(scene, server)


if __name__ == "__main__":
    typer.run(main)
