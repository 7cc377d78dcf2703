from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from infra.settings import Settings
from infra.store import keys
from infra.store.decks import Deck, put_command
from infra.store.redis import connect_redis
from serving.privacy import erasure_redis
from serving.privacy.erasure_redis import erase_from_redis
from tests.support.cluster import redis_servers
from tests.support.decks import batch_deck

IDS = [10**18 + number for number in range(8)]
people = st.lists(st.sampled_from(IDS), unique=True)


def test_exactly_the_erased_leave_every_key(redis, monkeypatch):
    monkeypatch.setattr(erasure_redis, "PAGE", 3)

    @given(st.dictionaries(st.sampled_from(IDS), people), people)
    def check(decks, erased):
        redis.flushall()
        for viewer, cards in decks.items():
            redis.execute_command(*put_command(viewer, batch_deck(cards), timedelta(days=1)))
            for card in cards:
                redis.hset(keys.served(viewer), card, b"origin")

        erase_from_redis(redis, erased)

        for viewer, cards in decks.items():
            kept = [card for card in cards if card not in erased]
            if viewer in erased:
                assert not redis.exists(keys.deck(viewer), keys.served(viewer))
            else:
                assert Deck.decode(redis.get(keys.deck(viewer))).cards.tolist() == kept
                assert set(map(int, redis.hkeys(keys.served(viewer)))) == set(kept)

    check()


def test_a_deck_that_changes_during_the_pass_is_cleaned_and_not_undone(redis, monkeypatch):
    viewer, erased, old, new = IDS[:4]
    redis.set(keys.deck(viewer), batch_deck([erased, old]).encode())
    rebuilds = [batch_deck([new, erased]).encode()]
    decode = Deck.decode

    def decode_during_a_rebuild(value):
        if rebuilds:
            redis.set(keys.deck(viewer), rebuilds.pop())
        return decode(value)

    monkeypatch.setattr(Deck, "decode", decode_during_a_rebuild)
    erase_from_redis(redis, [erased])
    assert decode(redis.get(keys.deck(viewer))).cards.tolist() == [new]


def test_every_node_of_a_cluster_is_cleaned(tmp_path):
    erased, *others = IDS
    with redis_servers(tmp_path, cluster=True) as nodes:
        redis = connect_redis(Settings(redis_url=nodes[0].url, redis_cluster=True))
        for viewer in IDS:
            redis.set(keys.deck(viewer), batch_deck(IDS).encode())
            redis.hset(keys.served(viewer), erased, b"origin")
        erase_from_redis(redis, [erased])
        left = [Deck.decode(redis.get(key)).cards.tolist() for key in redis.scan_iter()]
    assert left == [others] * len(others)
