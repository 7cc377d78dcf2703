"""Faults that other dating apps and recommenders have shipped."""

import itertools
from datetime import UTC, date, datetime

import pytest

from features.vocabulary import DAY, Decision, Gender
from serving.decks import gate
from tests.support.decks import crowd, ids, load, read, shown


@pytest.mark.parametrize(
    ("birth_date", "last_day", "birthday"),
    [
        (date(1996, 6, 15), date(2027, 6, 14), date(2027, 6, 15)),
        (date(1996, 2, 29), date(2027, 2, 28), date(2027, 3, 1)),
    ],
)
def test_a_birthday_takes_someone_out_of_todays_deck(
    api, world, redis, settings, monkeypatch, birth_date, last_day, birthday
):
    viewer = world.person(age_min=25, age_max=30)
    leaving = world.person(birth_date=birth_date)
    staying = world.person(birth_date=date(2000, 1, 1))
    load(redis, settings, viewer, [leaving, staying], complete=True)
    for today, cards in [(last_day, [leaving, staying]), (birthday, [staying])]:
        monkeypatch.setattr(gate, "for_viewer", lambda v, day=today: {"viewer": v, "today": day})
        assert shown(api, viewer) == ids(cards)


def test_yesterdays_empty_deck_is_searched_again(api, world, redis, settings):
    viewer, (other,) = world.person(), crowd(world, 1)
    midnight = datetime.now(UTC).timestamp() // DAY * DAY
    load(redis, settings, viewer, [], as_of=midnight - 1, complete=True)
    assert shown(api, viewer) == [other.id]


def test_every_pairing_of_genders_is_right_with_a_cold_cache_and_no_model(api, world):
    names = list(Gender.__members__)
    wishes = [wish for size in (1, 2, 3) for wish in itertools.combinations(names, size)]
    people = {world.person(gender, seeks): (gender, seeks) for gender in names for seeks in wishes}
    for viewer, (gender, seeks) in people.items():
        suited = [p for p, (g, s) in people.items() if g in seeks and gender in s and p != viewer]
        assert sorted(shown(api, viewer)) == sorted(ids(suited))


def test_two_people_at_one_point_are_the_smallest_distance_apart(api, world):
    viewer, _ = world.person(), world.person()
    assert read(api, viewer)["cards"][0]["distance_km"] == 1


def test_people_see_each_other_across_the_antimeridian(api, world):
    east, west = (world.person(at=(-16.8, lon), max_distance_km=10) for lon in (179.99, -179.99))
    assert (shown(api, east), shown(api, west)) == ([west.id], [east.id])


def test_a_prefetch_across_a_rebuild_has_no_overlap(api, world, redis):
    viewer, _ = world.person(), crowd(world, 60)
    held = shown(api, viewer)
    redis.flushall()
    following = shown(api, viewer, exclude=",".join(map(str, held)))
    assert len(following) == 25
    assert not set(following) & set(held)


def test_the_gate_stops_whatever_changed_after_the_batch(api, world, redis, settings):
    viewer = world.person(age_max=40)
    changes = [
        "UPDATE profiles SET paused = true WHERE id = %s",
        "SELECT set_status(%s, 'banned')",
        "SELECT set_status(%s, 'deleted')",
        "DELETE FROM profiles WHERE id = %s",
        f"SELECT block(%s, {viewer.id})",
        f"SELECT block({viewer.id}, %s)",
        f"INSERT INTO swipes (swiper, target, decision) VALUES ({viewer.id}, %s, {Decision.PASS})",
        f"""INSERT INTO pairs (low, high, state) SELECT least(a, b), greatest(a, b), 'closed'
            FROM (VALUES (%s, {viewer.id})) imported (a, b)""",
        "UPDATE profiles SET interested_in = 2 WHERE id = %s",
        "UPDATE profiles SET age_min = 31 WHERE id = %s",
        "UPDATE profiles SET birth_date = '1960-01-01' WHERE id = %s",
        "UPDATE profiles SET lat = 0 WHERE id = %s",
        "UPDATE profiles SET required_interests = '{go}' WHERE id = %s",
    ]
    others = crowd(world, len(changes) + 1)
    load(redis, settings, viewer, [viewer, *others])
    for done, change in enumerate(changes):
        assert shown(api, viewer, limit=1) == [others[done].id]
        world.db.execute(change, [others[done].id])
    redis.flushall()
    assert shown(api, viewer) == [others[-1].id]


def test_each_card_just_served_can_be_liked(api, world):
    viewer, _ = world.person(), crowd(world, 10)
    for card in read(api, viewer)["cards"]:
        swipe = {"target_id": card["user_id"], "decision": "like"}
        assert api.post("/swipes", json=swipe, headers=viewer.headers).status_code == 200
    assert shown(api, viewer) == []
    assert world.value("SELECT count(DISTINCT position) FROM swipes") == 10
