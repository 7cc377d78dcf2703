"""Reading decks through the API, and storing them as the batch does."""

import time
from datetime import UTC, datetime, timedelta

import numpy as np
from prometheus_client import REGISTRY

from features.vocabulary import Source
from infra.store import keys
from infra.store.decks import Deck, put_command


def read(api, viewer, **query):
    reply = api.get("/deck", params=query, headers=viewer.headers)
    assert reply.status_code == 200, reply.text
    return reply.json()


def shown(api, viewer, **query):
    return [int(card["user_id"]) for card in read(api, viewer, **query)["cards"]]


def ids(people):
    return [person.id for person in people]


def batch_deck(cards, **fields):
    header = {"profile_version": 1, "as_of": time.time(), "model_version": 0, "arm": 0}
    sources = np.full(len(cards), Source.BATCH, np.uint8)
    return Deck(cards=np.array(cards, np.int64), **{"sources": sources, **header, **fields})


def load(redis, settings, viewer, people, **fields):
    deck = batch_deck(ids(people), **fields)
    assert redis.execute_command(*put_command(viewer.id, deck, settings.deck_ttl)) == 1


def stored(redis, viewer):
    return Deck.decode(redis.get(keys.deck(viewer.id)))


def crowd(world, count, **columns):
    """People who joined a month ago and have changed nothing since."""
    joined = datetime.now(UTC) - timedelta(days=30)
    with world.db.transaction():
        people = [world.person(created_at=joined, **columns) for _ in range(count)]
        backdate = "UPDATE candidates SET listed_at = %s WHERE id = ANY(%s)"
        world.db.execute(backdate, [joined, ids(people)])
    return people


class Counted:
    """How far a metric of this process has risen."""

    def __init__(self, name, **labels):
        self._value = lambda: REGISTRY.get_sample_value(name, labels) or 0
        self._start = self._value()

    @property
    def rise(self):
        return self._value() - self._start
