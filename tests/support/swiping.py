"""Swiping over HTTP, and reading what came of it."""

import asyncio

from infra.store.matching import make_matches
from infra.store.swipes import open_swipe_store
from serving.core.services import open_services
from serving.swipes.reconciler import IMPORTED, LIVE, recheck


def action(target, decision="like", client_time=None):
    return {"target_id": str(target.id), "decision": decision, "client_time": client_time}


def swipe(api, swiper, target, decision="like", client_time=None):
    return api.post("/swipes", json=action(target, decision, client_time), headers=swiper.headers)


def undo(api, swiper, target, client_time=None):
    params = {} if client_time is None else {"client_time": client_time}
    return api.delete(f"/swipes/{target.id}", params=params, headers=swiper.headers)


def replay(api, swiper, actions):
    return api.post("/swipes/batch", json={"swipes": actions}, headers=swiper.headers)


def stored(db, swiper, target, columns="decision, revision"):
    query = f"SELECT {columns} FROM swipes WHERE (swiper, target) = (%s, %s)"
    return db.execute(query, [swiper.id, target.id]).fetchone()


def state(db, a, b):
    query = "SELECT state FROM pairs WHERE (low, high) = (%s, %s)"
    return (db.execute(query, sorted([a.id, b.id])).fetchone() or ["none"])[0]


def told(db, kind="match"):
    """The recipient of each event of a kind."""
    query = "SELECT recipient FROM outbox WHERE type = %s ORDER BY recipient"
    return [recipient for (recipient,) in db.execute(query, [kind])]


def with_services(settings, work):
    """Run `await work(services)` on a loop of its own."""

    async def main():
        async with open_services(settings) as services:
            return await work(services)

    return asyncio.run(main())


def upsert(settings, *pairs):
    """The match upsert, for pairs of people. Returns the ids of their matches."""
    with open_swipe_store(settings) as swipes:
        return set(swipes.run(make_matches, [(a.id, b.id) for a, b in pairs]).values())


def reconcile(settings, reconcilers=(LIVE, IMPORTED)):
    """One tick of the reconciler."""

    async def tick(services):
        async with services.pool.connection() as db:
            for reconciler in reconcilers:
                await reconciler.catch_up(services, db)
        await recheck(services)

    with_services(settings, tick)
