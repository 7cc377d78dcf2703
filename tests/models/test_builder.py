from collections import Counter
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from features import behaviour, eligibility
from features.vocabulary import DAY, Source
from models.decks.builder import build_decks
from models.decks.options import DeckOptions
from models.decks.survey import survey
from models.scoring.rankers import simple_order
from tests.support.crowd import NOW, crowd, packed

PLAIN = DeckOptions(seed=1, congestion=0, jitter=0, reserved_every=0)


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
        scored.append(len(viewers))
        return simple_order(viewers, candidates)

    for day in range(250):
        (deck,) = build_decks(
            people[:1], people[:299], counting, replace(PLAIN, seed=day, budget=40)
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
    assert (np.nonzero(decks["id"] > 380)[1].reshape(200, 10) == np.arange(9, 100, 10)).all()
    exposure = np.bincount(decks["id"].ravel())[381:]
    assert exposure.min() > exposure.max() / 2


def test_a_boost_raises_a_card_and_demand_or_absence_lowers_it():
    def place_of_last(**columns):
        people = open_minded(50, **columns)
        (deck,) = build_decks(
            people[:1], people, lambda a, _: np.full(len(a), 0.3), DeckOptions(seed=1)
        )
        return list(deck["id"]).index(50)

    only_last = np.arange(50) == 49
    assert place_of_last(boost=1 + 99 * only_last) == 0
    assert place_of_last(demand=1000 * only_last) == 48
    assert place_of_last(last_active_at=NOW - 60 * DAY * only_last, shown=0) == 48
    unknown = place_of_last(demand=np.where(only_last, np.nan, 3))
    assert unknown == place_of_last(demand=np.full(50, 3))


def test_a_survey_counts_what_each_filter_leaves():
    people = open_minded(30, blocked=packed([[2, 3]] + [[]] * 29))
    left = survey(people, people, simple_order, PLAIN, audience=30).left_after
    assert list(left) == ["pool", "gender", "age", "distance", "interests", "blocked", "seen"]
    assert (left["interests"], left["blocked"]) == (30 * 29, 30 * 29 - 2)
