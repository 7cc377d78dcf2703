"""What other people get while one person with a long history floods each route in turn."""

import random
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import psutil
import typer

from benchmarks.support import chat_rows, rows
from benchmarks.support.wrk import Load, request, wrk
from features.vocabulary import Decision
from infra.settings import Settings
from infra.store import keys
from infra.store.postgres import Connection, connect
from infra.store.redis import connect_redis
from serving.auth import tokens
from tests.support import servers
from tests.support.api import bearer
from tests.support.routes import ROUTES, Access, Route
from tests.support.scene import Scene
from tests.support.waiting import eventually
from tests.support.world import World

MATCHES, MESSAGES_EACH = 5_000, 10
BYSTANDERS, THEIR_RATE = 50, 100  # requests a second, together
FLOODING = 64  # connections


def add_history(db: Connection, hog: rows.Person, people: list[rows.Person]) -> None:
    """Everyone likes the hog, who has answered them all."""
    matched, passed = people[:MATCHES], people[MATCHES:]
    chat_rows.add_matches(db, ((hog, person) for person in matched), MESSAGES_EACH)
    chat_rows.add_swipes(db, ((person, hog) for person in people))
    chat_rows.add_swipes(db, ((hog, person) for person in matched))
    chat_rows.add_swipes(db, ((hog, person) for person in passed), Decision.PASS)


def ordinary_use(settings: Settings, people: list[rows.Person]) -> list[bytes]:
    """Inboxes, badges, decks and swipes in equal parts."""
    requests = []
    for person in people[:BYSTANDERS]:
        token, swipe = person.token(settings), {"target_id": str(people[-1].id), "decision": "pass"}
        requests += [request("GET", f"/api/v1/{x}", token) for x in ("matches", "badges", "deck")]
        requests.append(request("POST", "/api/v1/swipes", token, swipe))
    random.shuffle(requests)
    return requests


def at_its_largest(route: Route) -> Route:
    if route.name == "POST /swipes/batch":
        return replace(route, json={"swipes": route.json["swipes"] * 100})
    if route.name.startswith("GET"):
        return replace(route, query=route.query | {"limit": 50 if "deck" in route.name else 200})
    return route


def on_the_wire(scene: Scene, route: Route, token: str) -> bytes:
    unsent = scene.call(at_its_largest(route), bearer(token)).request
    lines = [b"%b %b HTTP/1.1" % (unsent.method.encode(), unsent.url.raw_path)]
    lines += [b": ".join(header) for header in unsent.headers.raw]
    return b"\r\n".join([*lines, b"", unsent.read()])


def fresh_token(settings: Settings, db: Connection, person: int) -> str:
    """Under a new subject and with no counts in Redis, so each flood has its whole allowance."""
    renamed = "UPDATE profiles SET subject = gen_random_uuid() WHERE id = %s RETURNING subject"
    ((subject,),) = db.execute(renamed, [person])
    with connect_redis(settings) as redis:
        for key in redis.scan_iter(keys.rate(person, "*")):
            redis.delete(key)
    return tokens.issue(settings, subject)


def server_errors(server: servers.Service) -> int:
    """So far, once it has worked off the requests that it has taken."""
    eventually(lambda: psutil.Process(server.process.pid).cpu_percent(0.2) < 20, 120)
    metrics = httpx.get(f"{server.url}/metrics", trust_env=False).text
    counts = re.findall(r'_request_seconds_count{.*status="5\d\d"} (\S+)', metrics)
    return round(sum(map(float, counts)))


def report(name: str, others: Load, flood: Load | None, errors: int) -> None:
    sent = f"{flood.requests - flood.failures} of {flood.requests}" if flood else ""
    print(
        f"| {name} | {sent} | {others.p50_ms:.0f} | {others.p99_ms:.0f} "
        f"| {others.failures} of {others.requests} | {errors} |",
        flush=True,
    )


def main(history: int = 100_000, seconds: int = 2, only: str = "") -> None:
    """--only keeps the routes whose names hold that text."""
    with servers.installation() as settings, connect(settings) as db:
        people = rows.add_people(db, history)
        with servers.api(settings) as server, server.client() as api, ThreadPoolExecutor() as pool:
            scene = Scene(api, World(settings, db))
            add_history(db, rows.Person(scene.ada.id, scene.ada.subject), people)
            db.execute("VACUUM ANALYZE")
            scene.api = httpx.Client(  # it builds the requests, and sends none
                base_url=api.base_url, transport=httpx.MockTransport(lambda _: httpx.Response(200))
            )
            ordinary = ordinary_use(settings, people)
            wrk(server.url, ordinary, 5, 2)  # builds their decks

            def bystanders() -> Load:
                return wrk(server.url, ordinary, seconds, BYSTANDERS, THEIR_RATE)

            print(
                "| flooded route | its 2xx | others' p50, ms | p99, ms | others' errors | all 5xx |"
            )
            print("|---|---|---|---|---|---|")
            report("none", bystanders(), None, server_errors(server))
            for route in (r for r in ROUTES if r.access is not Access.ADMIN and only in r.name):
                wire = on_the_wire(scene, route, fresh_token(settings, db, scene.ada.id))
                before = server_errors(server)
                flood = pool.submit(wrk, server.url, [wire], seconds, FLOODING)
                others = bystanders()
                report(f"`{route.name}`", others, flood.result(), server_errors(server) - before)


if __name__ == "__main__":
    typer.run(main)
