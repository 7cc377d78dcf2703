import shutil

import numpy as np

from features import bloom
from features.ragged import Ragged
from features.vocabulary import Decision
from spark_jobs.core.runner import run_jobs
from spark_jobs.tables import BLOCKS, PROFILE_HISTORY, PROFILES, SEEN, SWIPES


def rows(lake, table, *columns):
    return sorted(map(tuple, lake.read(table).select(*columns).collect()))


def undo(db, swiper, target):
    db.execute(
        "UPDATE swipes SET decision = 0, revision = revision + 1, xid = pg_current_xact_id()"
        " WHERE (swiper, target) = (%s, %s)",
        [swiper.id, target.id],
    )


def test_ingest_copies_each_change_once_and_refills_a_lost_lake(settings, db, world, lake, stage):
    ann, bob, cat = world.person(interests=["jazz"]), world.person(), world.person()
    world.swipe(ann, bob)
    db.execute("SELECT block(%s, %s)", [cat.id, ann.id])
    slow = stage.hold_swipe(bob, cat, Decision.PASS)
    counts = run_jobs(settings, ["ingest"])
    slow.commit()
    assert counts["ingest"] == {"swipes": 1, "blocks": 1, "matches": 0, "profiles": 3}

    undo(db, ann, bob)
    db.execute("SELECT unblock(%s, %s)", [cat.id, ann.id])
    db.execute("UPDATE profiles SET paused = true WHERE id = %s", [bob.id])
    db.execute("UPDATE cursors SET system_identifier = 1")  # as after a dump and restore
    run_jobs(settings, ["ingest"])

    assert rows(lake, SWIPES, "swiper", "revision", "decision") == sorted(
        [(ann.id, 1, Decision.LIKE), (ann.id, 2, Decision.UNDONE), (bob.id, 1, Decision.PASS)]
    )
    assert rows(lake, BLOCKS, "blocker", "active") == [(cat.id, False)]
    assert dict(rows(lake, PROFILES, "id", "visible")) == {ann.id: 1, bob.id: 0, cat.id: 1}
    assert lake.read(PROFILE_HISTORY).count() == 4
    assert run_jobs(settings, ["ingest"])["ingest"] == {
        "swipes": 0,
        "blocks": 0,
        "matches": 0,
        "profiles": 0,
    }

    shutil.rmtree(lake.path(BLOCKS))
    assert run_jobs(settings, ["ingest"])["ingest"] == {
        "swipes": 0,
        "blocks": 1,
        "matches": 0,
        "profiles": 0,
    }


def test_the_lake_learns_that_a_block_has_followed_a_new_account(settings, db, world, lake):
    ann, old = world.person(), world.person()
    db.execute("SELECT block(%s, %s)", [ann.id, old.id])
    run_jobs(settings, ["ingest"])
    db.execute("SELECT depart(%s)", [old.id])
    db.execute("UPDATE profiles SET subject = 'blank' WHERE id = %s", [old.id])
    new = world.person(subject=old.subject)
    run_jobs(settings, ["ingest"])
    assert (ann.id, new.id, True) in rows(lake, BLOCKS, "blocker", "blocked", "active")


def test_seen_filters_follow_new_swipes_undos_and_growth(settings, db, world, lake):
    def swipe_strangers(person, first, last):
        db.execute(
            "INSERT INTO swipes (swiper, target, decision)"
            " SELECT %s, generate_series(%s::int, %s), 1",
            [person.id, first, last],
        )

    def has_seen(person, ids):
        words = Ragged.from_bytes([seen[person.id].seen], "<u8")
        return bloom.contains(words[np.zeros(len(ids), int)], np.array(ids))

    heavy, steady, fickle, star = (world.person() for _ in range(4))
    swipe_strangers(heavy, 1, 100)
    swipe_strangers(steady, 1, 10)
    for admirer in (heavy, steady, fickle):
        world.swipe(admirer, star)
    run_jobs(settings, ["ingest", "features"])

    swipe_strangers(heavy, 101, 3000)
    swipe_strangers(steady, 11, 20)
    undo(db, fickle, star)
    world.swipe(star, heavy, Decision.PASS)
    run_jobs(settings, ["ingest", "features"])

    seen = {row.id: row for row in lake.read(SEEN).collect()}
    assert has_seen(heavy, [star.id, *range(1, 3001)]).all()
    assert has_seen(heavy, range(10_000, 20_000)).mean() < 0.01
    assert has_seen(steady, [star.id, *range(1, 21)]).all()
    assert not has_seen(fickle, [star.id]).any()
    assert [seen[person.id].swipes for person in (heavy, steady, fickle)] == [3001, 21, 0]
    assert seen[star.id].admirers == [steady.id]
