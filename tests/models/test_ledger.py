import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features import behaviour
from models.learning.ledger import Ledger

IDS = np.arange(10**18, 10**18 + 6)
days_of_swipes = st.lists(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.booleans()), min_size=1),
    min_size=1,
    max_size=4,
)


def note(ledger, swipes):
    ledger.add(*map(np.array, zip(*swipes, strict=True)))


def floats(states):
    return behaviour.encode(states).values


@given(days_of_swipes, st.randoms())
def test_neither_the_order_of_a_day_nor_a_restart_changes_the_result(days, random):
    straight, restarted = Ledger(IDS), Ledger(IDS)
    for day, swipes in enumerate(days):
        note(straight, swipes)
        straight.close(day)
        restarted = Ledger(IDS, behaviour.decode(behaviour.encode(restarted.states)))
        for swipe in random.sample(swipes, len(swipes)):
            note(restarted, [swipe])
        restarted.close(day)
    assert floats(restarted.states) == pytest.approx(floats(straight.states), abs=1e-5)
    likes = [target for swipes in days for _, target, liked in swipes if liked]
    assert straight.states["likes_received"].tolist() == [likes.count(row) for row in range(6)]


def test_an_open_day_changes_no_state():
    ledger = Ledger(IDS)
    morning = ledger.states.copy()
    note(ledger, [(0, 1, True), (2, 1, False)])
    assert (ledger.states == morning).all()


def test_a_like_from_someone_choosy_counts_for_more():
    ledger, choosy, easy = Ledger(np.arange(104)), 100, 101
    note(ledger, [(swiper, row, swiper == easy) for swiper in (choosy, easy) for row in range(100)])
    ledger.close(0)
    note(ledger, [(choosy, 102, True), (easy, 103, True)])
    ledger.close(1)
    assert ledger.states["appeal"][102] > ledger.states["appeal"][103] + 0.3


@pytest.mark.parametrize(("a_day", "days"), [(40, 25), (600, 12)])
def test_hidden_tastes_are_found_and_heavy_swiping_does_not_unsettle_them(a_day, days):
    random, count = np.random.default_rng(0), 200
    taste, style = random.normal(0, 0.7, (2, count, 3))
    truth = taste @ style.T
    ledger = Ledger(np.arange(count))
    for day in range(days):
        swipers, targets = random.integers(count, size=(2, count * a_day))
        ledger.add(swipers, targets, truth[swipers, targets] > random.logistic(size=len(swipers)))
        ledger.close(day)
    learned = ledger.states["taste"] @ ledger.states["style"].T
    assert np.corrcoef(truth.ravel(), learned.ravel())[0, 1] > 0.7


def test_taste_is_not_invented_where_there_is_none():
    random, ledger = np.random.default_rng(0), Ledger(np.arange(300))
    for day in range(5):
        ledger.add(*random.integers(300, size=(2, 6000)), random.random(6000) < 0.3)
        ledger.close(day)
    assert (ledger.states["taste"] @ ledger.states["style"].T).std() < 0.1


def test_swipes_that_all_fall_on_one_day_teach_taste_too():
    random, ledger = np.random.default_rng(0), Ledger(np.arange(200))
    taste, style = random.normal(0, 0.9, (2, 200, 3))
    truth, pairs = taste @ style.T, random.integers(200, size=(2, 25_000))
    ledger.add(*pairs, truth[*pairs] > random.logistic(size=25_000))
    ledger.close(1)
    learned = ledger.states["taste"] @ ledger.states["style"].T
    assert np.corrcoef(truth.ravel(), learned.ravel())[0, 1] > 0.75
