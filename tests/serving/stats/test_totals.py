import json
from collections import Counter
from datetime import UTC, datetime, time, timedelta

from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from features import geo
from features.vocabulary import Decision
from infra.schema import migrate
from serving.privacy import retention
from serving.stats import totals
from tests.support import commands
from tests.support.chat import Side
from tests.support.waiting import eventually

LYON = (45.76, 4.84)


def day(ago):
    return totals.today() - timedelta(days=ago)


def noon(ago):
    return datetime.combine(day(ago), time(12), UTC)


def figures(db, days=40):
    """By how many days ago."""
    shown = totals.last_days(days)
    return totals.overall(db.execute(totals.SQL["overall"], {"first_day": shown[0]}), shown)[::-1]


def counts(db, ago=0):
    return {name: amount for name, amount in figures(db)[ago].items() if name in totals.COUNTS}


def joined(world, ago, **columns):
    return world.person(**{"created_at": noon(ago), "last_active_at": noon(ago), **columns})


def be_active(db, person, ago):
    db.execute("SELECT count_activity(%s, %s, '{}', '{}')", [[person.id], [day(ago)]])


def test_a_day_in_the_app_is_counted_once_and_outlasts_an_erasure(api, world, db):
    ada, bob, cy, lurker, _absent = (joined(world, 7) for _ in range(5))

    def swipe(swiper, target, decision):
        body = {"target_id": str(target.id), "decision": decision}
        return api.post("/swipes", json=body, headers=swiper.headers).json()["match_id"]

    for _retry in range(2):
        swipe(ada, bob, "like")
        swipe(ada, cy, "super")
        swipe(cy, bob, "pass")
        talking, silent = swipe(bob, ada, "like"), swipe(cy, ada, "like")
    swipe(bob, cy, "like")
    api.delete(f"/swipes/{cy.id}", headers=bob.headers)
    api.get("/matches", headers=lurker.headers)
    for writer, match, text in [
        *((ada, talking, "hello"), (bob, talking, "hi"), (ada, talking, "how are you")),
        *((ada, silent, "hello"), (ada, silent, "anyone?"), (cy, silent, "use moneygram")),
    ]:
        Side(api, writer, match).say(text)

    expected = {
        "sign_ups": 0,
        "active": 4,
        "swipes": 5,
        "likes": 4,
        "matches": 2,
        "conversations": 1,
    }
    eventually(lambda: counts(db) == expected, 10)
    assert figures(db)[7]["retention_7"] == 4 / 5

    api.delete("/profile", headers=ada.headers)
    left = "SELECT count(*) FROM active_days WHERE person = %s"
    eventually(lambda: world.value(left, ada.id) == 0, 10)
    totals.fold(db)
    assert (counts(db), counts(db, 7)["sign_ups"]) == (expected, 5)


def test_totals_equal_a_count_by_hand_whatever_the_order(world, db):
    ages = st.sampled_from([0, 1, 2, 8, 31])

    @examples(max_examples=15)
    @given(
        st.lists(ages, min_size=3, max_size=3),
        st.lists(
            st.tuples(st.sampled_from(["active", "correct", "fold"]), st.integers(0, 2), ages)
        ),
    )
    def check(first_days, steps):
        with db.transaction(force_rollback=True):
            people = [joined(world, ago) for ago in first_days]
            days = [{ago} for ago in first_days]
            for step, who, ago in steps:
                if step == "active":
                    be_active(db, people[who], ago)
                    days[who].add(ago)
                elif step == "correct":
                    db.execute(
                        "UPDATE profiles SET created_at = %(at)s, last_active_at = %(at)s,"
                        " imported_revision = revision + 1 WHERE id = %(id)s",
                        {"at": noon(ago), "id": people[who].id},
                    )
                    days[who] = days[who] - {first_days[who]} | {ago}
                    first_days[who] = ago
                else:
                    totals.fold(db)
            sign_ups = Counter(first_days)
            for ago, row in enumerate(figures(db)):
                assert row["sign_ups"] == sign_ups[ago]
                assert row["active"] == sum(ago in own for own in days)
                cohort = [own for own, first in zip(days, first_days, strict=True) if first == ago]
                for name, later in totals.RETENTION.items():
                    back = sum(ago - later in own for own in cohort)
                    is_known = cohort and later <= ago
                    assert row[name] == (round(back / len(cohort), 4) if is_known else None)

    check()


def test_an_upgrade_counts_the_history_that_it_finds(world, db):
    ada, bob = joined(world, 3), joined(world, 3)
    world.swipe(ada, joined(world, 2), Decision.PASS, swiped_at=noon(2))
    match = world.match(ada, bob)
    for sender in (ada, bob):
        db.execute("SELECT send_message(%s, %s, 'a', 'hello', NULL, NULL)", [match, sender.id])
    for _interrupted in range(2):
        db.execute("DELETE FROM migrations WHERE name LIKE '%count_history'")
        migrate.migrate(db)
        assert [list(counts(db, ago).values()) for ago in (3, 2, 0)] == [
            [2, 2, 0, 0, 0, 0],
            [1, 2, 1, 0, 0, 0],
            [0, 2, 2, 2, 1, 1],
        ]


def test_the_command_gives_each_day_and_each_area(settings, world, db):
    moved, _, _ = joined(world, 1), joined(world, 1), joined(world, 1, at=LYON)
    db.execute("UPDATE profiles SET area = (SELECT area FROM profiles WHERE lat < 46)")
    be_active(db, moved, 0)

    def stats(*options):
        return commands.run(settings, "stats", "--days", "3", *options).stdout

    days = json.loads(stats("--json"))
    assert [(row["day"], row["sign_ups"], row["retention_1"]) for row in days] == [
        (str(day(2)), 0, None),
        (str(day(1)), 3, 0.3333),
        (str(day(0)), 0, None),
    ]
    areas = json.loads(stats("--json", "--by-area"))
    assert [(round(row["lat"]), row["active"], row["retention_1"]) for row in areas] == [
        (49, 2, 0.5),
        (46, 1, 0),
        (46, 1, None),
    ]
    assert stats().splitlines()[2].split() == [
        str(day(1)),
        *["3", "3", "0", "0", "0", "0", "33%", "-", "-"],
    ]


def test_where_someone_was_on_a_past_day_is_not_kept(settings, world, db):
    traveller, home = joined(world, 3), world.value("SELECT area FROM profiles")
    db.execute("UPDATE profiles SET area = %s", [geo.snap(*LYON).area])
    be_active(db, traveller, 1)
    assert retention.prune(db, settings)["places"] == 1
    assert db.execute("SELECT DISTINCT area FROM active_days").fetchall() == [(home,)]
    assert counts(db, 1)["active"] == 1


def test_the_dashboard_gets_yesterday(api, world, db):
    be_active(db, joined(world, 8), 1)
    joined(world, 8)
    exported = api.get(api.base_url.join("/metrics")).text
    assert 'matchdeck_yesterday{figure="active"} 1.0' in exported
    assert 'matchdeck_retention{days="7"} 0.5' in exported
