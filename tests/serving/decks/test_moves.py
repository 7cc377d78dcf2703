"""A short walk keeps the deck, and a long one replaces it."""

from tests.support.decks import Counted, crowd, ids, load, shown
from tests.support.globe import travel
from tests.support.world import PARIS


def shown_at(api, viewer, km, bearing=0):
    lat, lon = travel(PARIS, km, bearing)
    return shown(api, viewer, lat=lat, lon=lon)


def test_any_number_of_short_moves_about_town_keep_the_deck(api, world, redis, settings):
    viewer, others = world.person(), crowd(world, 60)
    load(redis, settings, viewer, others)
    builds = Counted("matchdeck_deck_build_seconds_count", order="simple")
    for step in range(30):
        assert shown_at(api, viewer, step % 5, bearing=step) == ids(others[:25])
    assert builds.rise == 0


def test_short_moves_that_add_up_to_a_long_one_give_a_new_deck(api, world, redis, settings):
    viewer, others = world.person(), crowd(world, 60)
    (neighbour,) = crowd(world, 1, at=travel(PARIS, 15, 0))
    load(redis, settings, viewer, others)
    pages = [shown_at(api, viewer, km) for km in range(16)]
    assert pages[5] == ids(others[:25])
    assert pages[-1][0] == neighbour.id


def test_after_a_short_move_the_page_has_exactly_who_is_in_reach(api, world):
    viewer = world.person(max_distance_km=3)
    (here,), (there,) = crowd(world, 1), crowd(world, 1, at=travel(PARIS, 7, 0))
    assert shown(api, viewer) == [here.id]
    assert shown_at(api, viewer, 7) == [there.id]
