"""What every swipe store must do. A new store joins by adding its settings to `STORES`."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest

from features.vocabulary import Decision
from infra.store.swipes import open_swipe_store, rule
from infra.store.swipes.interface import CHANGE_COLUMNS, EVERYTHING, Given
from infra.store.swipes.rule import Action

STORES = {"postgres": {}}

UNDO, PASS, LIKE, SUPER = map(int, Decision)
ANN, BOB, CAT, DAN, EVE = range(10**18, 10**18 + 5)
NOON = datetime(2026, 5, 1, 12, tzinfo=UTC)


@pytest.fixture(params=STORES)
def store(request, settings):
    with open_swipe_store(settings.model_copy(update=STORES[request.param])) as swipes:
        yield swipes


def minute(n):
    return NOON + timedelta(minutes=n)


def add(store, *actions, start=0):
    """One a minute."""
    return [store.add([Action(*each)], minute(n))[0] for n, each in enumerate(actions, start)]


def load(store, *rows):
    layout = [("swiper", "i8"), ("target", "i8"), ("decision", "i2"), ("swiped_at", "i8")]
    rows = [(*row, int(minute(n).timestamp()) * 10**6) for *row, n in sorted(rows)]
    return store.load(np.array(rows, layout))


def changes(store, window, **filters):
    batches = (b for part in range(store.parts) for b in store.changes(window, part, **filters))
    return sorted((row for b in batches for row in b.to_pylist()), key=lambda row: row["swiped_at"])


def likers(store, person, limit=10, **filters):
    return [like.swiper for like in store.waiting_likes(person, limit, **filters)]


def test_any_groups_of_actions_come_to_what_the_rule_says(store):
    rng, people = random.Random(1), range(ANN, ANN + 7)
    expected, given = {}, Counter()
    for n in range(60):
        actions = [
            Action(*rng.sample(people, 2), rng.choice([UNDO, UNDO, PASS, LIKE, SUPER]), time)
            for time in rng.choices([None, *range(n + 1, n + 9)], k=rng.randint(0, 12))
        ]
        for action, added in zip(actions, store.add(actions, minute(n)), strict=True):
            pair = action.swiper, action.target
            assert added.before == expected.get(pair)
            assert added.after == rule.after(added.before, action, minute(n))
            expected[pair] = added.after
            given[action.swiper, action.decision] += added.is_change
    assert store.standing(list(expected)) == {pair: s for pair, s in expected.items() if s}
    assert store.given(people, NOON.date()) == {
        person: Given(given[person, LIKE], given[person, SUPER]) for person in people
    }


def test_a_like_learns_that_it_is_returned(store):
    steps = [(BOB, ANN, SUPER), (CAT, ANN, PASS), (ANN, BOB, LIKE), (ANN, CAT, LIKE)]
    added = add(store, *steps, (ANN, BOB, LIKE))
    assert [each.liked_back for each in added] == [False, False, True, False, True]
    assert store.mutual_likes_of([ANN, DAN]) == [(ANN, BOB)]


def test_each_day_counts_its_own_likes(store):
    add(store, (ANN, BOB, LIKE), (ANN, CAT, SUPER))
    tomorrow = minute(1440).date()
    assert store.given([ANN], tomorrow) == {}
    add(store, (ANN, DAN, LIKE), start=1440)
    assert store.given([ANN, BOB], tomorrow) == {ANN: Given(likes=1, supers=0)}


def test_what_one_person_decided(store):
    add(store, (ANN, BOB, LIKE), (ANN, CAT, PASS), (ANN, DAN, LIKE), (ANN, DAN, UNDO))
    assert sorted(store.decided_by(ANN)) == [BOB, CAT]
    assert store.latest(ANN, 2) == [(CAT, PASS, minute(1))]
    assert store.undone_since(ANN, minute(2), 5) == [(DAN, UNDO, minute(3))]
    assert {row.target for page in store.history(ANN) for row in page} == {BOB, CAT, DAN}
    assert store.glance(ANN, [BOB, DAN, EVE]) == ({BOB}, False)
    assert [store.glance(ANN, [], minute(n)).has_news for n in (2, 3)] == [True, False]
    assert [store.glance(BOB, [], minute(n)).has_news for n in (-1, 0)] == [True, False]
    assert (store.decided_by(EVE), store.count().swipes) == ([], 2)


@pytest.mark.parametrize("is_tidied", [False, True])
def test_likes_wait_until_answered_and_again_after_an_undo(store, is_tidied):
    add(store, (ANN, EVE, PASS), (BOB, ANN, SUPER), (CAT, ANN, LIKE), (DAN, ANN, LIKE))
    add(store, (EVE, ANN, SUPER), (ANN, CAT, PASS), start=4)
    if is_tidied:
        store.tidy()
    assert likers(store, ANN) == [DAN, BOB]
    assert likers(store, ANN, limit=1) == likers(store, ANN, since=minute(1)) == [DAN]
    assert likers(store, ANN, before=(minute(3), DAN)) == [BOB]
    assert likers(store, ANN, supers_only=True) == [BOB]
    add(store, (ANN, CAT, UNDO), (DAN, ANN, UNDO), start=6)
    assert likers(store, ANN) == [CAT, BOB]


def test_a_distance_is_noted_once(store):
    store.add([Action(BOB, ANN, LIKE, distance_km=3), Action(CAT, ANN, LIKE)], NOON)
    store.keep_distances({(BOB, ANN): 8, (CAT, ANN): 9})
    assert [like.distance_km for like in store.waiting_likes(ANN, 5)] == [9, 3]


def test_a_reader_gets_each_change_with_both_times_and_the_cards_origin(store):
    origin = (7, 1, 12, 3, 0.5, 0.25)
    add(store, (ANN, BOB, LIKE, 1234, origin), (BOB, ANN, LIKE), (CAT, ANN, LIKE))
    window = store.open_window("reader")
    first, second, _ = changes(store, window)
    values = (ANN, BOB, 1, LIKE, NOON, 1234, False, *origin)
    assert first == dict(zip(CHANGE_COLUMNS, values, strict=True))
    assert (second["client_time"], second["arm"]) == (None, None)
    mutual = {pair for page in store.mutual_likes(window, imported=False) for pair in page}
    assert mutual == {(ANN, BOB), (BOB, ANN)}
    assert not list(store.mutual_likes(window, imported=True))
    store.advance(window)
    add(store, (ANN, BOB, UNDO), start=5)
    undone = changes(store, store.open_window("reader"))[-1]
    assert (undone["decision"], undone["revision"], undone["arm"]) == (UNDO, 2, 1)
    assert changes(store, EVERYTHING, after=minute(5)) == [undone]
    batch, *_ = (b for part in range(store.parts) for b in store.changes(EVERYTHING, part))
    assert batch.schema.field("like_chance").type == pa.float32()


def test_loaded_history_gives_way_only_to_later_history(store):
    first = load(store, (ANN, BOB, PASS, 1), (ANN, CAT, PASS, 5), (ANN, DAN, LIKE, 1))
    assert first.added.all()
    add(store, (ANN, EVE, PASS))
    rows = [(BOB, LIKE, 2), (CAT, LIKE, 2), (DAN, LIKE, 1), (EVE, LIKE, 9), (EVE + 1, LIKE, 1)]
    loaded = load(store, *((ANN, *row) for row in rows))
    store.finish_loading()
    masks = loaded.replaced, loaded.unchanged, loaded.added
    assert [np.flatnonzero(mask).tolist() for mask in masks] == [[0], [2], [4]]
    assert [(each.decision, each.swiped_at) for each in loaded.before] == [(PASS, minute(1))]
    standing = store.standing([(ANN, other) for other in (BOB, CAT, EVE)])
    assert [(s.decision, s.revision, s.imported) for _, s in sorted(standing.items())] == [
        *((LIKE, 2, True), (PASS, 1, True), (PASS, 1, False))
    ]
    assert store.given([ANN], NOON.date()) == {}


def test_erasure_leaves_nothing_that_names_the_person(store):
    add(store, (ANN, BOB, LIKE), (BOB, ANN, LIKE), (CAT, ANN, PASS), (CAT, BOB, PASS))
    store.erase([ANN])
    assert not store.standing([(ANN, BOB), (BOB, ANN)]) and not store.given([ANN], NOON.date())
    store.erase_received([ANN])
    assert [(row["swiper"], row["target"]) for row in changes(store, EVERYTHING)] == [(CAT, BOB)]


def test_old_passes_go_once_the_reader_has_them(store):
    add(store, (ANN, BOB, PASS), (ANN, CAT, LIKE), (ANN, DAN, PASS))
    window = store.open_window("lake")
    assert store.drop_passes(minute(2), read_by="lake") == 0
    store.advance(window)
    assert store.drop_passes(minute(2), read_by="lake") == 1
    assert store.drop_passes(minute(9)) == 1
    assert store.decided_by(ANN) == [CAT]
