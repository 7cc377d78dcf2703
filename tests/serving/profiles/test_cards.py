import pytest

from tests.support.chat import Side
from tests.support.world import PARIS


def card_of(api, world, viewer, other):
    return Side(api, viewer, world.match(viewer, other)).entry()["user"]


def test_distance_is_whole_kilometres_and_never_zero(api, world):
    ada, same_spot, in_berlin = (world.person(at=at) for at in (PARIS, PARIS, (52.52, 13.405)))
    assert card_of(api, world, ada, same_spot)["distance_km"] == 1
    assert card_of(api, world, ada, in_berlin)["distance_km"] == pytest.approx(878, abs=3)


def test_a_card_shows_an_age_and_only_the_interests_in_common(api, world):
    ada, bob = world.person(interests=["jazz", "go"]), world.person(age=41, interests=["go", "tea"])
    card = card_of(api, world, ada, bob)
    assert (card["age"], card["common_interests"]) == (41, ["go"])
