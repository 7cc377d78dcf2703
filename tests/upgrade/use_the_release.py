"""Fill an installation, call every route, and write down what each returned.

This script runs on the code of the release, so what it imports is the release's, helpers and all.
Its arguments: the file to write, and the batch jobs to run, if any.
"""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

from infra.settings import Settings
from infra.store.postgres import connect
from tests.support.api import serve
from tests.support.chat import Side
from tests.support.routes import ROUTES
from tests.support.scene import Scene
from tests.support.town import populate
from tests.support.world import World


def live(api, world, scene):
    """Add to the scene's one person: enough of everything to fill several pages."""
    ada = scene.ada

    def send(person, method, path, body=None):
        headers = person.headers if person else scene.admin
        return api.request(method, path, json=body, headers=headers).raise_for_status()

    def swipe(swiper, target, decision="like"):
        body = {"target_id": str(target.id), "decision": decision}
        return send(swiper, "POST", "/swipes", body).json()

    def match_with_ada(person):
        swipe(person, ada)
        return swipe(ada, person)["match_id"]

    for decision in ("like", "super", "pass"):
        friend, fan, shown, undone, pest, cheat = (
            world.person(bio="Çà et là 🦊", interests=["jazz"], at=(48.9, 2.4)) for _ in range(6)
        )
        match = match_with_ada(friend)
        for speaker in (ada, friend, friend):
            Side(api, speaker, match).say(f"On a {decision}")
        Side(api, ada, match).read(2)
        swipe(fan, ada, decision)
        swipe(ada, shown, decision)
        swipe(ada, undone, decision)
        send(ada, "DELETE", f"/swipes/{undone.id}")
        send(ada, "POST", f"/users/{pest.id}/block")
        send(friend, "POST", f"/users/{cheat.id}/report", {"reason": "scam", "details": decision})
        send(None, "POST", f"/admin/users/{cheat.id}/ban", {"reason": "scam"})

    former, leaver, resting = (world.person() for _ in range(3))
    ended = match_with_ada(former)
    Side(api, leaver, match_with_ada(leaver)).say("goodbye")
    since = send(ada, "GET", "/matches").json()["since"]
    send(former, "POST", f"/matches/{ended}/unmatch")
    Side(api, friend, match).say("One more thing")
    send(resting, "PUT", "/profile/visibility", {"paused": True})
    return {"since": since, "friend": friend, "match": match, "cheat": cheat, "leaver": leaver}


def read_everything(api, scene, cast):
    """Every read, then every page of every list, then what others see."""
    ada, replies = scene.ada.headers, []
    api.get("/deck", headers=ada)  # so that there is a deck in Redis, if no batch has made one
    for route in ROUTES:
        if route.name.startswith("GET ") and route.name != "GET /deck":
            replies.append(reply := scene.call(route))
            query = dict(reply.url.params, limit=2)
            while "next_cursor" in route.reply and query.get("cursor", "first"):
                replies.append(api.get(reply.url, params=query, headers=reply.request.headers))
                query["cursor"] = replies[-1].json()["next_cursor"]
    return [
        *replies,
        api.get("/deck", headers=ada),
        api.get("/matches", params={"since": cast["since"]}, headers=ada),
        api.get(f"/matches/{cast['match']}/messages", headers=cast["friend"].headers),
        *(
            api.get(path, headers=person.headers)
            for person in (cast["friend"], cast["cheat"], cast["leaver"], scene.partner)
            for path in ("/profile", "/matches", "/blocks", "/profile/export")
        ),
    ]


def copy_of(settings):
    url = urlsplit(settings.postgres_url)
    name = url.path[1:]
    server = settings.model_copy(update={"postgres_url": url._replace(path="/postgres").geturl()})
    with connect(server) as db:
        db.execute(f"CREATE DATABASE {name}_copy TEMPLATE {name}")
    postgres = url._replace(path=f"/{name}_copy").geturl()
    redis = urlsplit(settings.redis_url)._replace(path="/1").geturl()
    return settings.model_copy(update={"postgres_url": postgres, "redis_url": redis})


def written_down(reply):
    request = reply.request
    return {
        "method": request.method,
        "url": request.url.raw_path.decode(),
        "headers": {
            name: value
            for name, value in request.headers.items()
            if name in ("authorization", "content-type")
        },
        "content": request.read().hex(),
        "status": reply.status_code,
        "reply": reply.content.hex(),
    }


def main(output, *jobs):
    settings = Settings()
    with connect(settings) as db, serve(settings, worker=False) as api:
        if jobs:
            populate(db, 200, days=5)
        world = World(settings, db)
        scene = Scene(api, world)
        cast = live(api, world, scene)
        if jobs:
            from spark_jobs.pipeline import run_jobs

            run_jobs(settings, jobs)
        api.delete("/profile", headers=cast["leaver"].headers)  # and nothing has erased them yet
        reads = read_everything(api, scene, cast)

    # Writes change what they are compared on, so the release makes its own on a copy.
    copied_at = datetime.now(UTC)
    with serve(copy_of(settings), worker=False) as scene.api:
        writes = [scene.call(route) for route in ROUTES]

    record = {
        "reads": list(map(written_down, reads)),
        "writes": list(map(written_down, writes)),
        "copied_at": copied_at.isoformat(),
        "leaver": cast["leaver"].id,
    }
    Path(output).write_text(json.dumps(record))


if __name__ == "__main__":
    main(*sys.argv[1:])
