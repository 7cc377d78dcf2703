"""An app's own filters, from the file to the deck."""

import asyncio
import random

import pytest
from psycopg.types.json import Jsonb

from features.vocabulary import Decision
from serving.core.services import open_services
from serving.decks.explain import explain
from spark_jobs.core.runner import run_jobs
from tests.support.api import serve
from tests.support.app_files import EXAMPLE, put_in_force, with_app_file
from tests.support.decks import read, shown, stored
from tests.support.profiles import PREFERENCES
from tests.support.random_apps import as_toml, random_app, random_columns, suited


@pytest.fixture
def api(settings):
    with serve(with_app_file(settings)) as client:
        yield client


def test_a_filter_binds_both_ways_and_a_blank_does_not_pass(api, settings, world):
    ada, tall, short = (world.person(attributes=Jsonb({"height_cm": cm})) for cm in (170, 190, 160))
    blank = world.person()
    assert len(shown(api, ada)) == len(shown(api, short)) == 3

    def want(**height):
        preferences = PREFERENCES | {"filters": {"height_cm": height}}
        api.put("/profile/preferences", json=preferences, headers=ada.headers).raise_for_status()

    async def explained():
        async with open_services(settings) as services:
            return await explain(services, short.subject, ada.subject)

    want(min=190)
    assert shown(api, ada) == [tall.id]
    assert [ada.id in shown(api, other) for other in (tall, short, blank)] == [True, False, False]
    assert "{'height_cm': {'min': 190}}" in asyncio.run(explained())["removed_by"]["attributes"]
    world.swipe(short, ada, Decision.SUPER)
    api.put(f"/admin/users/{ada.id}/plan", json={"plan": "gold"}, headers=world.admin_headers())
    assert api.get("/likes", headers=ada.headers).json()["total"] == 0
    want(min=191)
    assert read(api, ada)["empty_reason"] == "widen_preferences"

    put_in_force(settings, EXAMPLE.replace("attributes.height_cm", "attributes.weight_kg"))
    assert len(shown(api, ada)) == 3


def test_decks_hold_exactly_whom_brute_force_allows(settings, db, world, redis, lake):
    rng = random.Random(5)
    app = random_app(rng)
    put_in_force(settings, as_toml(app))
    people = [world.person(**random_columns(app, rng)) for _ in range(40)]
    expected = suited(db, app)
    assert len(app) > 8 and 200 < len(expected) < 1000

    run_jobs(settings, ["decks"])
    viewers = [person for person in people if any(pair[0] == person.id for pair in expected)]
    assert {(one.id, card) for one in viewers for card in stored(redis, one).cards} == expected
    with serve(settings) as api:
        for _ in ("from the batch", "after losing Redis"):
            seen = {(one.id, card) for one in people for card in shown(api, one, limit=50)}
            assert seen == expected
            redis.flushall()
