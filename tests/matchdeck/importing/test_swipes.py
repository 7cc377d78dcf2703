import io
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features.vocabulary import Decision
from infra.errors import MatchdeckError
from matchdeck.importing import swipes as importing
from matchdeck.importing.spool import SWIPE, Spool
from matchdeck.importing.swipes import import_swipes
from tests.support.files import everything, swipes_csv, write

STORED = """
    SELECT a.subject, b.subject, decision FROM swipes
    JOIN profiles a ON a.id = swiper JOIN profiles b ON b.id = target
"""
MATCHED = """
    SELECT least(a.subject, b.subject) || greatest(a.subject, b.subject) FROM pairs
    JOIN profiles a ON a.id = low JOIN profiles b ON b.id = high WHERE state = 'active'
"""


@pytest.fixture
def people(world):
    return {subject: world.person(subject=subject) for subject in "abcde"}


@pytest.fixture
def load(db, tmp_path, people):
    return lambda *lines: import_swipes(db, write(tmp_path, swipes_csv(*lines)))


def stored(db):
    return {swiper + target: decision for swiper, target, decision in db.execute(STORED)}


def matched(db):
    return {pair for (pair,) in db.execute(MATCHED)}


def test_mutual_likes_match_in_silence_at_the_time_of_the_second(load, world):
    outcome = load("a,b,right", "b,a,Super Like,2024-04-01", "a,c,YES", "c,a,left", "d,a,-1")
    assert (outcome.added, outcome.matches) == (5, 1)
    assert stored(world.db) == {"ab": 2, "ba": 3, "ac": 2, "ca": 1, "da": 1}
    assert world.value("SELECT matched_at FROM pairs") == datetime(2024, 4, 1, tzinfo=UTC)
    assert world.value("SELECT bool_and(imported) FROM swipes")
    assert world.value("SELECT count(*) FROM outbox") == 0


def test_a_second_import_writes_nothing(load, db):
    lines = "a,b,like", "b,a,like", "c,a,pass"
    load(*lines)
    before = everything(db)
    outcome = load(*lines)
    assert (outcome.added, outcome.unchanged, outcome.matches) == (0, 3, 0)
    assert everything(db) == before


def test_a_refused_file_names_its_lines_and_changes_nothing(load, db):
    before = everything(db)
    causes = "line 3: target has no profile.*'zed'.*line 4: target is the swiper.*line 5: decision"
    with pytest.raises(MatchdeckError, match=causes):
        load("a,b,like", "a,zed,like", "a,a,like", "a,c,maybe")
    assert everything(db) == before


def test_what_happened_live_stands(load, world, people):
    a, b, c, d, e = people.values()
    world.swipe(a, b, Decision.PASS)
    world.swipe(a, c, Decision.UNDONE)
    world.match(a, d)
    world.value("SELECT close_match(%s, %s)", a.id, d.id)
    world.value("SELECT block(%s, %s)", e.id, a.id)
    load(*(line for other in "bcde" for line in (f"a,{other},like", f"{other},a,like")))
    assert (stored(world.db)["ab"], stored(world.db)["ac"], stored(world.db)["ba"]) == (1, 0, 2)
    assert not matched(world.db)


def test_swipes_of_the_erased_are_left_out(load, db):
    db.execute("INSERT INTO erased_subjects VALUES (sha256('gone')), (sha256('b'))")
    outcome = load("a,gone,like", "b,a,like", "a,c,like")
    assert (outcome.departed, stored(db)) == (2, {"ac": 2})


def test_someone_erased_during_the_import_leaves_no_swipes(load, world, people, monkeypatch):
    def erase_then_write(db, data, write=importing._write):
        world.value("SELECT set_status(%s, 'deleted')", people["b"].id)
        return write(db, data)

    monkeypatch.setattr(importing, "_write", erase_then_write)
    load("a,b,like", "b,a,like", "a,c,like")
    assert stored(world.db) == {"ac": 2}


def test_an_interrupted_import_is_finished_by_the_next(load, db, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(importing, "_match", lambda *_: 1 / 0)
        load("a,b,like", "b,a,like")
    assert load("a,b,like", "b,a,like").matches == 1


swipe = st.tuples(st.permutations("abcde"), st.sampled_from(["pass", "like"]), st.integers(0, 3))


@given(files=st.lists(st.lists(swipe, max_size=25), max_size=2))
def test_the_first_decision_stands_and_every_mutual_like_matches(load, db, monkeypatch, files):
    monkeypatch.setattr(importing, "ROWS_PER_TRANSACTION", 8)
    db.execute("DELETE FROM swipes; DELETE FROM inbox; DELETE FROM pairs")
    expected, start = {}, datetime(2024, 1, 1, tzinfo=UTC)
    for rows in files:
        load(*(f"{p[0]},{p[1]},{word},{start + timedelta(day)}" for p, word, day in rows))
        for pair, word, _ in sorted(rows, key=lambda row: row[2]):
            expected.setdefault(pair[0] + pair[1], Decision[word.upper()])
    assert stored(db) == expected
    likes = {pair for pair, decision in expected.items() if decision == Decision.LIKE}
    assert matched(db) == {pair for pair in likes if pair[::-1] in likes and pair[0] < pair[1]}


def test_the_spool_returns_every_swipe_in_order_a_little_at_a_time():
    random = np.random.default_rng(0)
    swipes = np.zeros(20_000, SWIPE)
    swipes["swiper"] = random.choice(random.integers(10**18, 9 * 10**18, 2000), len(swipes))
    swipes["target"] = random.permutation(len(swipes)) + 1
    spool = Spool(io.BytesIO())
    for batch in np.array_split(swipes, 7):
        spool.add(batch)
    parts = list(spool.parts(1000))
    assert max(map(len, parts)) < 1200
    assert np.array_equal(np.concatenate(parts), np.sort(swipes, order=["swiper", "target"]))
