"""A walk through everything that the API keeps in Redis."""

from infra.store import keys
from tests.support.chat import Side, expect, listening
from tests.support.decks import ids, load, shown
from tests.support.swiping import action, replay, swipe
from tests.support.waiting import eventually


def use_every_redis_feature(api, world, redis):
    """Returns the people, who are enough to reach every node of a cluster."""
    people = ann, bob, *others = [world.person() for _ in range(20)]
    load(redis, world.settings, ann, people[:0:-1])
    eventually(lambda: shown(api, ann) == ids(people[:0:-1]), 60)
    for viewer in others:  # built live, then kept
        eventually(lambda v=viewer: shown(api, v) and redis.exists(keys.deck(v.id)), 60)
    with listening(api, ann) as socket:
        replay(api, ann, [action(target) for target in people[1:]]).raise_for_status()
        match = swipe(api, bob, ann).json()["match_id"]
        assert expect(socket, "match")["match_id"] == match
        Side(api, bob, match).say()
        assert expect(socket, "message")["match_id"] == match
    return people
