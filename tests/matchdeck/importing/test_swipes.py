from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features.vocabulary import Decision
from infra.errors import MatchdeckError
from infra.store.postgres import connect
from matchdeck.importing import swipes as importing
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
LIKES_BY_DAY = """
    SELECT day - date '2024-01-01', amount FROM daily_totals WHERE (area, figure) = (0, 'likes')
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
    outcome = load("a,b,right", "b,a,Super Like,2024-04-01", "a,c,t", "c,a,f", "d,a,-1")
    assert (outcome.rows, outcome.matches) == ({"added": 5}, 1)
    assert stored(world.db) == {"ab": 2, "ba": 3, "ac": 2, "ca": 1, "da": 1}
    assert world.value("SELECT matched_at FROM pairs") == datetime(2024, 4, 1, tzinfo=UTC)
    assert world.value("SELECT bool_and(imported) FROM swipes")
    assert world.value("SELECT count(*) FROM outbox") == 0


def test_a_second_import_writes_nothing(load, db):
    lines = "a,b,like", "b,a,like", "c,a,pass"
    load(*lines)
    before = everything(db)
    outcome = load(*lines)
    assert (outcome.rows, outcome.matches) == ({"unchanged": 3}, 0)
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


def test_a_like_that_answers_one_made_here_is_news(load, world, people):
    world.swipe(people["a"], people["b"])
    assert load("b,a,like").matches == 1
    assert world.value("SELECT count(*) FROM outbox") == 2


def test_swipes_of_the_erased_are_left_out(load, db):
    db.execute("INSERT INTO erased_subjects VALUES (sha256('gone')), (sha256('b'))")
    outcome = load("a,gone,like", "b,a,like", "a,c,like")
    assert (outcome.rows, stored(db)) == ({"added": 1, "left out as erased": 2}, {"ac": 2})


def test_someone_erased_during_the_import_leaves_no_swipes(load, world, people, monkeypatch):
    def erase_then_write(target, rows):
        with connect(world.settings) as elsewhere:
            elsewhere.execute("SELECT set_status(%s, 'deleted')", [people["b"].id])
            elsewhere.execute("INSERT INTO erased_subjects VALUES (sha256('b'))")
        return importing._write(target, rows)

    monkeypatch.setattr(importing, "KIND", replace(importing.KIND, write=erase_then_write))
    load("a,b,pass", "b,a,like", "a,c,like")
    assert stored(world.db) == {"ac": 2}


def test_an_interrupted_import_is_finished_by_the_next(load, db, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(importing, "KIND", replace(importing.KIND, finish=lambda _: 1 / 0))
        load("a,b,like", "b,a,like")
    assert load("a,b,like", "b,a,like").matches == 1


def test_a_pass_and_then_a_like_can_match_and_every_row_is_accounted_for(load, world, people):
    world.swipe(people["c"], people["a"], Decision.PASS)
    outcome = load("a,b,like", "a,b,pass,2024-01-01", "b,a,like", "b,a,like", "c,a,like")
    assert (outcome.matches, outcome.rows) == (1, {
        "added": 2,
        "left out as repeats": 1,
        "left out for a later swipe on the same card": 1,
        "left out for a decision that is stored": 1,
    })  # fmt: skip


swipe = st.tuples(st.permutations("abcde"), st.sampled_from(["pass", "like"]), st.integers(0, 3))


@hypothesis.settings(max_examples=12)
@given(files=st.lists(st.lists(swipe, max_size=25), max_size=2))
def test_the_later_decision_stands_and_every_mutual_like_matches(load, db, monkeypatch, files):
    monkeypatch.setattr(importing, "KIND", replace(importing.KIND, rows_per_transaction=8))
    db.execute("DELETE FROM swipes; DELETE FROM inbox; DELETE FROM pairs; DELETE FROM daily_totals")
    latest, mutual, start = {}, set(), datetime(2024, 1, 1, tzinfo=UTC)
    for rows in files:
        outcome = load(*(f"{p[0]},{p[1]},{word},{start + timedelta(day)}" for p, word, day in rows))
        assert outcome.rows.total() == len(rows)
        for pair, word, day in reversed(rows):
            if day > latest.get(pair[0] + pair[1], (-1,))[0]:
                latest[pair[0] + pair[1]] = day, Decision[word.upper()]
        likes = {pair for pair, (_, decision) in latest.items() if decision == Decision.LIKE}
        mutual |= {pair for pair in likes if pair[::-1] in likes and pair[0] < pair[1]}
    assert stored(db) == {pair: decision for pair, (_, decision) in latest.items()}
    assert matched(db) == mutual
    likes_by_day = Counter(day for day, decision in latest.values() if decision == Decision.LIKE)
    assert +Counter(dict(db.execute(LIKES_BY_DAY).fetchall())) == likes_by_day
