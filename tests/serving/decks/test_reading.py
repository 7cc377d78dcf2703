from tests.support.decks import ids, load, read, shown


def test_a_newcomer_gets_a_deck_with_no_batch_and_no_model(api, world):
    viewer, others = world.person(), [world.person() for _ in range(30)]
    assert read(api, viewer)["empty_reason"] is None
    assert sorted(shown(api, viewer, limit=50)) == sorted(ids(others))
    assert shown(api, viewer, exclude=ids(others[1:])) == [others[0].id]
    assert read(api, world.person(at=(10, 10)))["empty_reason"] == "nobody_nearby"
