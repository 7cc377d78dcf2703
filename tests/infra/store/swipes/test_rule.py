from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from features.vocabulary import Decision
from infra.store.swipes import rule
from infra.store.swipes.rule import Action

UNDO, PASS, LIKE, SUPER = Decision
START = datetime(2026, 5, 1, tzinfo=UTC)
NOW = int(START.timestamp() * 1000)
YEARS = 3 * 365 * 86_400_000

swipes = st.sampled_from([PASS, LIKE, SUPER])
skews = st.sampled_from([0, -5000, 5000, 62_000, 3_600_000, YEARS, -YEARS, 10 - NOW])


def fold(steps):
    """What stands after each (decision, client_time). They arrive a second apart."""
    standing, history = None, []
    for second, (decision, time) in enumerate(steps):
        standing = rule.after(standing, Action(1, 2, decision, time), START + timedelta(0, second))
        history.append(standing)
    return history


@st.composite
def deliveries(draw, decisions):
    """A phone's swipes and undos in turn, each sent at least once, in any order."""
    made = [UNDO if n % 2 else draw(decisions) for n in range(draw(st.integers(1, 6)))]
    start = NOW + draw(skews)
    steps = [(decision, start + 100 * n) for n, decision in enumerate(made)]
    retries = draw(st.lists(st.sampled_from(steps), max_size=6))
    return steps, draw(st.permutations(steps + retries)), retries


@settings(max_examples=300)
@given(deliveries(st.just(LIKE)))
def test_the_phones_last_word_stands_in_any_order_of_arrival(delivery):
    steps, shuffled, _ = delivery
    assert fold(shuffled)[-1].decision == steps[-1][0]


@settings(max_examples=300)
@given(deliveries(swipes))
def test_a_retry_changes_nothing(delivery):
    steps, _, retries = delivery
    history = fold(steps + retries)
    assert [standing.decision for standing in history[: len(steps)]] == [d for d, _ in steps]
    assert set(history[len(steps) - 1 :]) == {history[-1]}


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(Decision), st.none() | st.integers(0, 2**53))))
def test_only_an_undo_lets_a_swipe_change_and_each_change_is_a_revision(steps):
    history = [standing for standing in fold(steps) if standing]
    for before, after in pairwise(history):
        is_change = before.decision != after.decision
        assert after.revision == before.revision + is_change
        assert UNDO in (before.decision, after.decision) or not is_change


@pytest.mark.parametrize("ahead", [300_000, 86_400_000, YEARS])
@pytest.mark.parametrize("error", [-5000, 0, 5000])
def test_a_clock_that_was_ahead_does_not_outlast_the_moment(ahead, error):
    wrong, right = NOW + ahead, NOW + error
    steps = [(PASS, wrong), (UNDO, wrong + 1), (LIKE, right)]
    assert fold(steps)[-1].decision == fold(steps * 2)[-1].decision == LIKE
    steps = [(LIKE, wrong), (UNDO, right)]
    assert fold(steps)[-1].decision == fold([*steps, steps[0]])[-1].decision == UNDO


def test_a_clock_that_fell_behind_can_still_swipe():
    steps = [(PASS, NOW), (UNDO, NOW + 1), (LIKE, NOW - YEARS)]
    assert fold(steps)[-1].decision == fold(steps * 2)[-1].decision == LIKE


@pytest.mark.parametrize("skew", [YEARS, -YEARS])
def test_an_undo_by_a_wrong_clock_takes_effect_and_holds_against_a_retry(skew):
    steps = [(LIKE, NOW), (UNDO, NOW + skew), (LIKE, NOW), (PASS, NOW + 3000)]
    assert [standing.decision for standing in fold(steps)] == [LIKE, UNDO, UNDO, PASS]
