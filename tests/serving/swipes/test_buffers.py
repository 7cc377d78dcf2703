"""What one person's reads touch does not grow with their history."""

from contextlib import nullcontext
from datetime import UTC, datetime

import pytest

from benchmarks.support.rows import add_people
from features.vocabulary import Decision
from serving.swipes import likes
from tests.support.buffers import FETCHED
from tests.support.swiping import with_services

SWIPES = """
    INSERT INTO swipes (swiper, target, decision)
    SELECT * FROM unnest(%s::bigint[], %s::bigint[]), CAST(%s AS smallint)
"""
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
SIZES = [6000, pytest.param(100_000, marks=pytest.mark.long)]


def add_swipes(db, swipers, targets, decision):
    db.execute(SWIPES, [swipers, targets, int(decision)])


def touched(settings, db, reads):
    """The buffers of each read, once the worker and vacuum have been by."""

    async def tidy(services):
        await services.swipes.tidy()

    async def measure(services):
        async with services.transaction() as one:
            services.pool.connection = lambda: nullcontext(one)
            services.swipes = services.swipes.on(one)
            counts = {}
            for name, read in reads.items():
                await read(services)  # planning touches some too
                (before,) = await services.fetch_one(FETCHED)
                await read(services)
                counts[name] = (await services.fetch_one(FETCHED))[0] - before
            return counts

    with_services(settings, tidy)
    db.execute("VACUUM ANALYZE swipes, profiles")
    return with_services(settings, measure)


@pytest.mark.parametrize("size", SIZES)
def test_answered_likes_and_old_swipes_cost_nothing(settings, world, db, size):
    ann, fan, others = world.person(), world.person(), list(range(1, size))
    world.swipe(fan, ann, Decision.SUPER, swiped_at=LONG_AGO)
    add_swipes(db, others, [ann.id] * len(others), Decision.SUPER)
    add_swipes(db, [ann.id] * len(others), others, Decision.PASS)

    async def page(services):
        found = await likes.page(services, ann.id, 25, None)
        assert ([card.user_id for card in found.cards], found.total) == ([fan.id], 1)

    reads = {
        "page": page,
        "badge": lambda s: likes.count_waiting(s, ann.id),
        "supers": lambda s: s.swipes.waiting_likes(ann.id, 100, supers_only=True),
        "glance": lambda s: s.swipes.glance(ann.id, others[:10], LONG_AGO),
        "undone": lambda s: s.swipes.undone_since(ann.id, LONG_AGO, 100),
        "latest": lambda s: s.swipes.latest(ann.id, 10),
    }
    counts = touched(settings, db, reads)
    assert counts.pop("latest") < 15
    assert counts.pop("page") < 250
    assert max(counts.values()) < 80, counts


@pytest.mark.parametrize("size", SIZES)
def test_likes_that_wait_or_cannot_be_shown_are_examined_only_so_far(settings, world, db, size):
    star, choosy = world.person(), world.person(age_min=90)
    fans = [person.id for person in add_people(db, size)]
    for liked in (star, choosy):
        add_swipes(db, fans, [liked.id] * size, Decision.LIKE)
    reads = {
        "star": lambda s: likes.page(s, star.id, 25, None),
        "choosy": lambda s: likes.page(s, choosy.id, 25, None),
        "badge": lambda s: likes.count_waiting(s, star.id),
    }
    counts = touched(settings, db, reads)
    assert counts["star"] < 16 * likes.MAX_TOTAL, counts
    assert counts["choosy"] < 8 * likes.MAX_SKIPPED, counts
    assert counts["badge"] < 1600, counts
