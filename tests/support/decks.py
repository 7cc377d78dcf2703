"""Reading decks through the API, and storing them as the batch does."""

import time

import numpy as np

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
