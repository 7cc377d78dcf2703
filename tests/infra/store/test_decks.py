import struct
from datetime import timedelta

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from infra.store import keys
from infra.store.decks import Deck, put_command
from tests.support.decks import batch_deck

DAY = timedelta(days=1)
VERSIONS = st.sampled_from([1, 2, 255, 256, 2**31 - 1])
MOMENTS = st.sampled_from([0.0, 1.8e9, 1.8e9 + 1e-6, 1.9e9])


@given(st.dictionaries(st.integers(1, 2**63 - 1), st.integers(1, 6)), MOMENTS, st.booleans())
def test_a_deck_survives_its_encoding(cards, moment, complete):
    deck = Deck(3, moment, 7, 1, np.empty(0), np.empty(0), moment + 1, complete).with_cards(cards)
    decoded = Deck.decode(deck.encode())
    assert list(decoded.by_card().items()) == list(cards.items())
    for field in ("profile_version", "as_of", "model_version", "arm", "mixed_at", "complete"):
        assert getattr(decoded, field) == getattr(deck, field)


@given(writes=st.lists(st.tuples(VERSIONS, MOMENTS), min_size=1))
def test_a_staler_deck_never_replaces_a_fresher_one(redis, writes):
    redis.delete(keys.deck(1))
    for number, (version, as_of) in enumerate(writes):
        deck = batch_deck([number], profile_version=version, as_of=as_of)
        is_freshest = (version, as_of) == max(writes[: number + 1])
        assert redis.execute_command(*put_command(1, deck, DAY)) == is_freshest
        assert (redis.get(keys.deck(1)) == deck.encode()) == is_freshest


def test_ten_loads_leave_one_key_a_viewer_and_all_expire_apart(redis):
    redis.execute_command(*put_command(999, batch_deck([5]), DAY))  # another region's
    for _ in range(10):
        with redis.pipeline(transaction=False) as pipeline:
            for viewer in range(50):
                pipeline.execute_command(*put_command(viewer, batch_deck([1, 2]), DAY))
            assert pipeline.execute() == [1] * 50
    lifetimes = [redis.ttl(key) / DAY.total_seconds() for key in redis.scan_iter()]
    assert len(lifetimes) == 51
    assert 0.89 < min(lifetimes) < 1 < max(lifetimes) <= 1.1
    assert Deck.decode(redis.get(keys.deck(999))).cards.tolist() == [5]


def test_chances_follow_their_cards_and_survive_the_encoding():
    deck = batch_deck([5, 6], cell=99, swipes_then=3, chances=np.array([[0.5, 0.25], [0.125, 1]]))
    decoded = Deck.decode(deck.with_cards({6: 1, 7: 1}).behind(deck.with_cards({5: 1})).encode())
    assert (decoded.cards.tolist(), decoded.cell, decoded.swipes_then) == ([5, 6, 7], 99, 3)
    np.testing.assert_equal(decoded.chances, [[0.5, 0.25], [0.125, 1], [np.nan, np.nan]])


def test_a_deck_of_the_first_release_opens():
    deck = Deck.decode(struct.pack("<IdIBd?2q2B", 3, 1.5, 7, 1, 2.5, True, 11, 12, 1, 3))
    assert (deck.profile_version, deck.mixed_at, deck.complete) == (3, 2.5, True)
    assert deck.by_card() == {11: 1, 12: 3}
    assert np.isnan(deck.chances).all()
