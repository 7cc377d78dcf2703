"""Decks with Redis down, and with Redis as a cluster."""

import socket

from features.vocabulary import Decision
from infra.store import keys
from infra.store.redis import connect_redis
from tests.support.api import serve
from tests.support.cluster import redis_servers, with_redis
from tests.support.decks import Counted, crowd, load, shown
from tests.support.servers import kill


def test_decks_come_while_redis_is_down(world, settings):
    viewer, others = world.person(), {person.id: person for person in crowd(world, 40)}
    builds = Counted("matchdeck_deck_build_seconds_count", order="simple")
    with socket.create_server(("127.0.0.1", 0)) as hung:  # it accepts, and never answers
        url = f"redis://127.0.0.1:{hung.getsockname()[1]}"
        with serve(settings.model_copy(update={"redis_url": url}), worker=False) as api:
            page = shown(api, viewer)
            world.swipe(viewer, others[page[0]], Decision.PASS)
            assert shown(api, viewer, limit=24) == page[1:]
    assert builds.rise == 1


def test_decks_live_in_a_cluster_and_outlive_it(world, settings, tmp_path):
    people = crowd(world, 12)
    with redis_servers(tmp_path, cluster=True) as nodes:
        settings = with_redis(settings, nodes)
        with serve(settings, worker=False) as api, connect_redis(settings) as redis:
            load(redis, settings, people[0], people[1:])
            assert shown(api, people[0], limit=3) == [person.id for person in people[1:4]]
            for viewer in people:
                assert len(shown(api, viewer)) == 11
                assert redis.hlen(keys.served(viewer.id)) == 11
            for node in nodes:
                kill(node)
            assert all(len(shown(api, viewer)) == 11 for viewer in people)
