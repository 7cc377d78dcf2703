from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from features import behaviour, catalog, eligibility
from features.vocabulary import DAY, Source
from models.decks.builder import build_deck, by_id, shortlists
from models.decks.demand import allocate
from models.decks.options import DeckOptions
from models.decks.pairs import left_after_each_filter
from models.scoring.rankers import simple_order
from tests.support.crowd import NOW, crowd, packed

PLAIN = DeckOptions(seed=1, congestion=0, jitter=0, reserved_every=0)


def build_decks(viewers, candidates, ranker, options):
    return allocate(shortlists(viewers, candidates, ranker, options), options).padded()


def open_minded(count, shown=100, **columns):
    """People who are all eligible for each other, and long-standing."""
    states = np.zeros(count, behaviour.STATE)
    states["shown_lately"], states["last_shown_day"] = shown, NOW // DAY
    same = {"interested_in": 7, "age_min": 18, "age_max": 99, "max_distance_km": 160}
    defaults = {name: np.full(count, value) for name, value in {**same, "created_at": 0}.items()}
    defaults |= {"id": np.arange(1, count + 1), "behaviour": behaviour.encode(states)}
    return crowd(count, **defaults | columns)


@given(st.integers(0, 1000), st.integers(1, 150), st.integers(1, 40))
def test_a_deck_is_the_eligible_with_the_best_chance_of_a_match(seed, count, size):
    people = crowd(count, seed)
    decks = build_decks(people, people, simple_order, replace(PLAIN, deck_size=size))
    for row, deck in enumerate(decks):
        viewer = people[np.full(count, row)]
        verdicts = [allows(viewer, people) for allows in eligibility.FILTERS.values()]
        allowed = np.all(verdicts, axis=0) & (people.id != viewer.id)
        chances = simple_order(viewer, people) * simple_order(people, viewer)
        cards = deck[deck["id"] != 0]
        assert set(cards["id"]) <= set(people.id[allowed])
        best = np.sort(chances[allowed])[::-1][:size]
        np.testing.assert_allclose(cards["like"] * cards["liked_back"], best, rtol=1e-5)


def test_the_budget_bounds_scoring_lets_everyone_turn_up_and_never_skips_an_admirer():
    people = open_minded(300, admirers=packed([[299, 300]] + [[]] * 299))
    scored, shown = [], Counter()

    def counting(viewers, candidates):
        scored.append(np.count_nonzero(viewers.id == people.id[0]))
        return simple_order(viewers, candidates)

    for day in range(500):
        (deck,) = build_decks(
            people[:1], people[:299], counting, replace(PLAIN, seed=day, deck_size=50, budget=40)
        )
        shown.update(deck["id"][deck["id"] != 0].tolist())
        assert set(deck["id"][deck["source"] == Source.LIKER]) == {299, 300}
    assert max(scored) <= 42
    assert set(shown) == set(range(2, 301))


def test_newcomers_and_the_seldom_shown_get_their_places_however_poor_their_score():
    is_new, is_unseen = np.arange(400) >= 390, (np.arange(400) >= 380) & (np.arange(400) < 390)
    people = open_minded(400, shown=100 * ~is_unseen, created_at=NOW * is_new)

    def dislikes_them(_, candidates):
        return np.where(candidates.id > 380, 0.001, 0.5).astype(np.float32)

    decks = build_decks(people[:200], people, dislikes_them, DeckOptions(seed=1))
    assert (decks["id"][:, 9::10] > 380).mean() > 0.98  # now and then, one is a random card too
    exposure = np.bincount(decks["id"].ravel())[381:]
    assert exposure.min() > exposure.max() / 2


def test_retrieval_finds_whom_taste_points_to_and_the_random_draw_owes_nothing_to_the_model():
    rng, states = np.random.default_rng(0), np.zeros(3000, behaviour.STATE)
    states["shown_lately"], states["last_shown_day"] = 100, NOW // DAY
    for name in ("taste", "style"):
        states[name][:, :4] = rng.normal(0, 0.8, (3000, 4))
    people = open_minded(3000, spread=0.01, behaviour=behaviour.encode(states))

    def by_taste(viewers, candidates):
        return expit(catalog.taste_match(viewers, candidates) - 1)

    few, everyone = (
        build_decks(people[:96], people, by_taste, DeckOptions(seed=1, budget=budget))
        for budget in (250, 0)
    )
    found, best = ((decks["like"] * decks["liked_back"])[:, :9].mean() for decks in (few, everyone))
    assert found > 0.85 * best
    assert (np.nonzero(few["source"] == Source.RANDOM)[1].reshape(96, 2) == [14, 64]).all()
    usual = by_taste(people[:1500], people[1500:]).mean()
    assert few["like"][:, [14, 64]].mean() == pytest.approx(usual, abs=0.05)


def test_when_everyone_agrees_on_who_is_best_decks_still_differ():
    people = open_minded(1000)

    def by_id_alone(_, candidates):
        return (0.1 + 0.4 * candidates.id / 1000).astype(np.float32)

    decks = build_decks(people, people, by_id_alone, DeckOptions(seed=1, budget=250))
    assert np.bincount(decks["id"][:, 0]).max() < 10
    assert len(np.unique(decks["id"][:, :10])) > 500


def test_the_dormant_follow_every_active_person():
    is_dormant = np.arange(3030) >= 30
    people = open_minded(3030, last_active_at=NOW - 31 * DAY * is_dormant)

    def likes_the_dormant(_, candidates):
        return np.where(candidates.id > 30, 0.9, 0.01).astype(np.float32)

    decks = build_decks(people[:30], people, likes_the_dormant, DeckOptions(seed=1, budget=250))
    assert (decks["id"][:, :29] <= 30).all()
    assert decks["id"].all()


def test_a_boost_raises_a_card_and_demand_or_absence_lowers_it():
    def place_of_last(**columns):
        people = open_minded(50, **columns)
        deck = build_deck(
            people[:1], people, lambda a, _: np.full(len(a), 0.3), DeckOptions(seed=1)
        )
        return list(deck["id"]).index(50)

    only_last = np.arange(50) == 49
    assert place_of_last(boost=1 + 99 * only_last) == 0
    assert place_of_last(demand=1000 * only_last) == 48
    assert place_of_last(last_active_at=NOW - 60 * DAY * only_last, shown=0) == 48
    unknown = place_of_last(demand=np.where(only_last, np.nan, 3))
    assert unknown == place_of_last(demand=np.full(50, 3))


def test_what_each_filter_leaves_is_counted():
    people = open_minded(30, blocked=packed([[2, 3]] + [[]] * 29))
    left = left_after_each_filter(people, by_id(people))
    assert list(left) == ["pool", *eligibility.FILTERS, "blocked", "seen"]
    assert (left["interests"], left["blocked"]) == (30 * 29, 30 * 29 - 2)
