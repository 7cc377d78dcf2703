"""Active people come first."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from serving.core.services import open_services
from serving.decks import dormancy
from tests.support.decks import crowd, ids, shown

LONG_AGO = datetime.now(UTC) - timedelta(days=1000)


@pytest.mark.settings(deck_size=20, live_budget=30)
def test_the_dormant_follow_every_active_person_even_if_they_once_liked_the_viewer(api, world):
    viewer, active = world.person(), crowd(world, 15, age=60, at=(49.1, 2.35))
    dormant = crowd(world, 10, last_active_at=LONG_AGO)
    crowd(world, 200, last_active_at=datetime.now(UTC) - timedelta(days=31))
    for person in dormant:
        world.swipe(person, viewer, swiped_at=LONG_AGO)
    page = shown(api, viewer, limit=20)
    assert (len(page), set(page[:15])) == (20, set(ids(active)))


def test_the_worker_marks_who_stayed_away_and_a_return_clears_the_mark(
    settings, world, monkeypatch
):
    monkeypatch.setattr(dormancy, "PAGE", 2)
    away, here = crowd(world, 3, last_active_at=LONG_AGO), crowd(world, 2)
    world.db.execute("UPDATE candidates SET active = true")  # as when they left

    def active():
        return world.value("SELECT array_agg(id ORDER BY id) FROM candidates WHERE active")

    async def mark():
        async with open_services(settings) as services:
            await dormancy.mark_dormant(services)

    asyncio.run(mark())
    assert active() == sorted(ids(here))
    world.db.execute("UPDATE profiles SET last_active_at = now() WHERE id = %s", [away[0].id])
    assert active() == sorted(ids([*here, away[0]]))
