"""What every route gets without asking: a rate limit, a share of the pool, a statement timeout."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from datetime import timedelta

import pytest
from fastapi.routing import iter_route_contexts
from hypothesis import given
from hypothesis import strategies as st

from serving.app import PREFIX, create_app
from serving.auth.dependencies import Viewer
from serving.core.domain import running
from serving.core.problems import RateLimited
from serving.core.services import App, open_services
from serving.core.turns import Turns
from tests.support.api import problem, serve
from tests.support.app_files import put_in_force
from tests.support.chat import close_code, conversation, listening, open_socket
from tests.support.cluster import redis_servers, with_redis
from tests.support.pgbouncer import through_pgbouncer
from tests.support.servers import kill
from tests.support.stage import WAITING
from tests.support.swiping import action, replay
from tests.support.waiting import eventually


def with_a_new_route(settings):
    app = create_app(settings, worker=False)

    @app.get(f"{PREFIX}/new")
    async def new(app: App, _: Viewer) -> None:
        await app.fetch("SELECT pg_advisory_xact_lock_shared(1)")

    return app


@pytest.mark.settings(
    requests_per_minute=1, swipes_per_minute=100, deck_reads_per_minute=1, messages_per_minute=1
)
def test_every_route_has_a_rate_limit(settings, world):
    app = with_a_new_route(settings.model_copy(update={"swipes_per_minute": 1}))
    routes = [
        (method, re.sub(r"{\w+}", "1", route.path.removeprefix(PREFIX)))
        for route in iter_route_contexts(app.routes)
        for method in route.methods or ()
        if route.path.startswith(PREFIX)
    ]
    assert len(routes) > 40
    with serve(settings, app=app) as api:
        for route in routes:
            headers = world.person().headers
            first, _, last = (api.request(*route, headers=headers) for _ in range(3))
            assert first.status_code != 429, route
            assert problem(last) == (429, "rate_limited"), route
            assert 0 < int(last.headers["Retry-After"]) <= 60
        assert 429 in {api.get("/photos/1/card").status_code for _ in range(11)}
        assert 429 in {api.get(api.base_url.join("/docs")).status_code for _ in range(11)}
        assert api.get("/photos/2/card").status_code == 404
        with listening(api, person := world.person()), open_socket(api) as second:
            second.send(f'{{"token": "{person.token}"}}')
            assert close_code(second) == 4429


@pytest.mark.settings(requests_per_minute=1)
def test_the_limit_follows_a_plan_that_is_raised_while_the_api_runs(settings, world):
    def swipe(api, swiper):
        body = {"target_id": str(world.person().id), "decision": "pass"}
        return api.post("/swipes", json=body, headers=swiper.headers).status_code

    def can_swipe_often(api):
        swiper = world.person()
        return all(swipe(api, swiper) == 200 for _ in range(102))

    put_in_force(settings, "[plans.free]\nswipes_per_minute = 100")
    with serve(settings, worker=False) as api:
        assert not can_swipe_often(api)
        put_in_force(settings, "[plans.free]\nswipes_per_minute = 200")
        eventually(lambda: can_swipe_often(api))


@pytest.mark.settings(swipes_per_minute=100, deck_reads_per_minute=1, messages_per_minute=1)
def test_limits_hold_when_redis_is_lost(settings, world, tmp_path):
    with (
        redis_servers(tmp_path, cluster=False) as (redis,),
        serve(with_redis(settings, [redis]), worker=False) as api,
    ):
        ann, bob = conversation(api, world)
        passes = [action(world.person(), "pass")] * 100

        def use_up(side):
            deck = api.get("/deck", headers=side.person.headers)
            return {
                each.status_code for each in (deck, side.post(), replay(api, side.person, passes))
            }

        assert use_up(ann) == {200}
        kill(redis)
        assert [use_up(side) for side in (ann, bob, bob)] == [{429}, {200}, {429}]


@pytest.mark.settings(statement_timeout=timedelta(seconds=30))
def test_one_person_cannot_hold_the_pool(settings, world, stage):
    hog, bystander = world.person(), world.person()
    with serve(settings, app=with_a_new_route(settings)) as api, ThreadPoolExecutor(30) as threads:
        lock = stage.hold("SELECT pg_advisory_xact_lock(1)")
        flood = [threads.submit(api.get, "/new", headers=hog.headers) for _ in range(30)]
        eventually(lambda: world.value(WAITING) == 3)
        for _ in range(10):
            assert api.get("/matches", headers=bystander.headers).status_code == 200
        assert world.value(WAITING) == 3
        lock.rollback()
        assert {reply.result().status_code for reply in flood} == {200}


def test_scrapes_cannot_hold_the_pool(settings, world, stage):
    bystander = world.person()
    with serve(settings, worker=False) as api, ThreadPoolExecutor(15) as threads:
        lock = stage.hold("LOCK TABLE erasures")
        flood = [threads.submit(api.get, api.base_url.join("/metrics")) for _ in range(15)]
        eventually(lambda: world.value(WAITING) >= 3)
        for _ in range(3):
            assert api.get("/matches", headers=bystander.headers).status_code == 200
        assert api.get(api.base_url.join("/readyz")).status_code == 200
        assert world.value(WAITING) == 3
        lock.rollback()
        assert {reply.result().status_code for reply in flood} == {200}


@pytest.mark.settings(statement_timeout=timedelta(seconds=1))
@pytest.mark.parametrize("way", [nullcontext, through_pgbouncer])
def test_a_slow_statement_is_cancelled_in_postgres_too(settings, world, stage, way, caplog):
    headers = world.person().headers
    with way(settings) as settings, serve(settings, app=with_a_new_route(settings)) as api:
        lock = stage.hold("SELECT pg_advisory_xact_lock(1)")
        assert problem(api.get("/new", headers=headers)) == (503, "unavailable")
        assert world.value(WAITING) == 0
        assert "Cancelled a statement" in caplog.text
        lock.rollback()
        assert api.get("/new", headers=headers).status_code == 200
        ann, bob = conversation(api, world)
        ann.say("hello")
        assert bob.texts() == ["hello"]


@pytest.mark.settings(statement_timeout=timedelta(milliseconds=1))
def test_the_workers_statements_take_the_time_that_they_need(settings):
    async def main():
        done = asyncio.Event()

        async def loop(services):
            await services.fetch("SELECT pg_sleep(0.1)")
            done.set()

        async with (
            open_services(settings, is_timed=True) as services,
            running([loop], services, is_background=True),
        ):
            return await asyncio.wait_for(done.wait(), 30)

    assert asyncio.run(main())


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 4), st.integers(0, 12))))
def test_turns_are_never_exceeded_nor_lost_whoever_is_cancelled(requests):
    turns, inside = Turns(2, 30), []

    async def pause(steps):
        for _ in range(steps):
            await asyncio.sleep(0)

    async def request(caller, steps):
        await turns.take(caller)
        inside.append(caller)
        try:
            assert inside.count(caller) <= 2
            await pause(steps)
        finally:
            inside.remove(caller)
            turns.give_back(caller)

    async def cancelled(caller, steps, after):
        task = asyncio.create_task(request(caller, steps))
        await pause(after)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

    async def main():
        await asyncio.gather(*(cancelled(*each) for each in requests))
        async with asyncio.timeout(0):  # all four are free, so none waits
            for caller in "aabb":
                await turns.take(caller)

    asyncio.run(main())


def test_a_turn_that_does_not_come_is_a_429():
    async def main():
        turns = Turns(1, 0.01)
        await turns.take("a")
        with pytest.raises(RateLimited):
            await turns.take("a")

    asyncio.run(main())
