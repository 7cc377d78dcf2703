"""An empty deck says why, costs little to poll, and ends as soon as someone suits."""

from features.vocabulary import Decision
from tests.support.decks import Counted, read, shown


def test_each_reason(api, world):
    def reason(viewer, **query):
        reply = read(api, viewer, **query)
        assert reply["cards"] == []
        return reply["empty_reason"]

    empty = Counted("matchdeck_deck_empty_total", reason="nobody_nearby")
    assert reason(world.person(at=(10, 10))) == "nobody_nearby"
    assert empty.rise == 1

    world.person(at=(20.9, 10), max_distance_km=160)  # 100 km away
    assert reason(world.person(at=(20, 10))) == "widen_distance"
    world.person(at=(30.9, 10), max_distance_km=50)  # their own radius stands in the way
    assert reason(world.person(at=(30, 10))) == "nobody_nearby"

    world.person(at=(40, 10), age=50)
    assert reason(world.person(at=(40, 10), age_max=40)) == "widen_preferences"
    assert reason(world.person(at=(40, 10), required_interests=["go"])) == "widen_preferences"

    viewer, other = world.person(at=(50, 10)), world.person(at=(50, 10))
    assert reason(viewer, exclude=other.id) == "all_held"
    world.swipe(viewer, other, Decision.PASS)
    assert reason(viewer) == "seen_everyone"
    assert reason(world.person(at=(50, 10), paused=True)) == "paused"


def test_polling_builds_once_yet_sees_whoever_becomes_eligible(api, world):
    viewer = world.person()
    paused, older, blocker = world.person(paused=True), world.person(age_min=40), world.person()
    world.db.execute("SELECT block(%s, %s)", [blocker.id, viewer.id])
    changes = {
        paused.id: "UPDATE profiles SET paused = false WHERE id = %s",
        older.id: "UPDATE profiles SET age_min = 18 WHERE id = %s",
        blocker.id: f"SELECT unblock(%s, {viewer.id})",
    }
    builds = Counted("matchdeck_deck_build_seconds_count", order="simple")
    assert [shown(api, viewer) for _ in range(5)] == [[]] * 5
    held = [world.person().id]
    assert shown(api, viewer) == held
    for person, change in changes.items():
        world.db.execute(change, [person])
        assert shown(api, viewer, exclude=held) == [person]
        held.append(person)
    assert builds.rise == 1


def test_a_pause_leaves_no_empty_deck_behind(api, world):
    viewer, other = world.person(), world.person()
    for paused, cards in [(False, [other.id]), (True, []), (False, [other.id])]:
        world.db.execute("UPDATE profiles SET paused = %s WHERE id = %s", [paused, viewer.id])
        assert shown(api, viewer) == cards
