"""Likers, newcomers and boosted people come into the next cards."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features.vocabulary import Decision, Source
from serving.decks.mixing import NEXT_CARDS, mix
from tests.support.decks import batch_deck, crowd, ids, load, read, shown, stored

KINDS = ["super", "like", "newcomer", "boosted", "undone", "changed", "unblocked"]


def test_likers_come_into_the_very_next_read_super_likes_first(api, world, redis, settings):
    viewer, others = world.person(), crowd(world, 80)
    liker, admirer, later, passer = crowd(world, 4)
    unsuited = world.person(seeks=["man"])
    load(redis, settings, viewer, others)
    shown(api, viewer)
    for person, decision in [(liker, 2), (admirer, 3), (passer, 1), (unsuited, 3)]:
        world.swipe(person, viewer, Decision(decision))
    page = shown(api, viewer)
    assert page[0] == admirer.id
    assert liker.id in page[: 1 + NEXT_CARDS]
    assert not {passer.id, unsuited.id} & set(page)
    assert shown(api, viewer) == page

    world.swipe(later, viewer)
    following = shown(api, viewer, exclude=page[1:])
    assert following[0] == admirer.id
    assert later.id in following[: 1 + NEXT_CARDS]


@pytest.mark.settings(deck_size=20, live_budget=20)
def test_a_live_build_finds_likers_outside_its_sample_and_does_not_mark_them(api, world):
    others, places = crowd(world, 150, name="Sam"), set()
    for liker in others[:8]:
        viewer = world.person(paused=False, name="Sam", seeks=["woman"], gender="man")
        world.swipe(liker, viewer, swiped_at=datetime.now(UTC) - timedelta(days=9))
        cards = read(api, viewer)["cards"][:NEXT_CARDS]
        places.add([card.pop("user_id") for card in cards].index(str(liker.id)))
        assert all(card == cards[0] for card in cards)
    assert len(places) > 1


@pytest.mark.settings(deck_refresh=timedelta(0))
def test_newcomers_and_boosts_reach_a_stored_deck(api, world, redis, settings):
    viewer, others, (boosted, expired) = world.person(), crowd(world, 80), crowd(world, 2)
    load(redis, settings, viewer, others)
    assert shown(api, viewer) == ids(others[:25])
    newcomer, _ = world.person(), world.person(seeks=["man"])
    for person, minutes in [(boosted, 30), (others[70], 30), (expired, -1)]:
        ends = datetime.now(UTC) + timedelta(minutes=minutes)
        world.insert("boosts", {"person": person.id, "factor": 3, "expires_at": ends}, "id")
    page = shown(api, viewer, limit=NEXT_CARDS)
    assert set(page) == {newcomer.id, boosted.id, others[70].id, *ids(others[:7])}
    assert shown(api, viewer, limit=NEXT_CARDS) == page
    sources = stored(redis, viewer).by_card()
    assert (sources[newcomer.id], sources[boosted.id]) == (Source.NEWCOMER, Source.BOOSTED)


@pytest.mark.parametrize("mixed_at", [0, 1])
def test_no_place_tells_a_liker(mixed_at):
    """Not in a fresh deck, where the builder put them first, nor when they arrive later."""
    sources = np.array([Source.LIKER if not mixed_at else Source.BATCH] + [Source.BATCH] * 99)
    deck = batch_deck(range(1, 101), sources=sources, mixed_at=mixed_at)
    decks = [mix(deck, [(1, at, "like")], ()).cards.tolist() for at in range(1000)]
    places = np.bincount([cards.index(1) for cards in decks])
    assert len(places) == NEXT_CARDS
    assert places.min() > 60


def test_for_a_plan_that_hides_likes_a_like_moves_nothing_and_likers_are_few_and_anywhere():
    deck = batch_deck(range(1, 101), mixed_at=1)
    likes = [(90, 0, "like"), (500, 0, "like"), (80, 0, "super"), (600, 0, "super")]
    assert mix(deck, likes, (), hide_likers=True).by_card() == deck.by_card()

    sources = np.repeat([Source.LIKER, Source.BATCH], [30, 70])
    new = (batch_deck(range(1, 101), sources=sources, as_of=moment) for moment in range(300))
    is_liker = np.array([mix(each, [], (), hide_likers=True).cards <= 30 for each in new])
    assert (is_liker.sum(axis=1) == 10).all()
    assert 0.05 < is_liker.mean(axis=0).min() < is_liker.mean(axis=0).max() < 0.2


def test_a_liker_who_turns_up_is_not_the_only_new_card():
    deck = batch_deck(range(1, 101), mixed_at=1)
    page = mix(deck, [(500, 0, "like")], ()).cards[:NEXT_CARDS]
    assert (page > NEXT_CARDS).sum() == 2


@given(
    st.lists(st.integers(1, 60), unique=True),
    st.lists(st.tuples(st.integers(1, 80), st.integers(), st.sampled_from(KINDS)), max_size=15),
    st.sets(st.integers(1, 60), max_size=10),
    st.booleans(),
)
def test_mixing_loses_and_repeats_no_card(cards, arrivals, held, mixed_at):
    mixed = mix(batch_deck(cards, mixed_at=mixed_at, complete=True), arrivals, held)
    assert sorted(mixed.cards.tolist()) == sorted({*cards, *(card for card, _, _ in arrivals)})
    assert [c for c in mixed.cards.tolist() if c in held and c in cards] == [
        card for card in cards if card in held
    ]


def test_a_boost_follows_its_owner_who_moves(api, world, redis, settings):
    viewer, others, (traveller,) = world.person(), crowd(world, 60), crowd(world, 1, at=(10, 10))
    ends = datetime.now(UTC) + timedelta(minutes=30)
    world.insert("boosts", {"person": traveller.id, "factor": 3, "expires_at": ends}, "id")
    load(redis, settings, viewer, others)
    read(api, traveller, lat=48.8566, lon=2.3522)
    assert traveller.id in shown(api, viewer, limit=NEXT_CARDS)


@pytest.mark.settings(deck_size=10, live_budget=10)
def test_a_build_finds_a_liker_behind_many_answered_likes(api, world):
    viewer, (liker, *_) = world.person(), crowd(world, 200)
    world.swipe(liker, viewer, swiped_at=datetime.now(UTC) - timedelta(days=9))
    answered = """INSERT INTO swipes (swiper, target, decision, imported)
        SELECT unnest(ARRAY[n, %(me)s]), unnest(ARRAY[%(me)s, n]), unnest(ARRAY[2, 1]), true
        FROM generate_series(1::bigint, 500) n"""
    world.db.execute(answered, {"me": viewer.id})
    assert liker.id in shown(api, viewer, limit=NEXT_CARDS)
