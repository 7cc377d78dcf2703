import pytest

from infra.store.postgres import connect
from serving.core.paging import NEWEST, pack, unpack


def inbox(api, person, **params):
    return api.get("/matches", params=params, headers=person.headers).raise_for_status().json()


def ids(reply):
    return [int(match["match_id"]) for match in reply["matches"]]


def test_a_match_shows_to_both_people_and_nobody_else(api, world):
    a, b, stranger = world.person(), world.person(), world.person()
    match = world.match(a, b)
    for viewer, other in ((a, b), (b, a)):
        (entry,) = inbox(api, viewer)["matches"]
        assert entry == api.get(f"/matches/{match}", headers=viewer.headers).json()
        assert entry.pop("user")["user_id"] == str(other.id)
        assert entry.pop("matched_at")
        assert entry == {
            "match_id": str(match),
            "last_message": None,
            "unread": 0,
            "their_read_seq": 0,
            "is_new": True,
        }
    assert inbox(api, stranger)["matches"] == []
    assert api.get(f"/matches/{match}", headers=stranger.headers).status_code == 404
    assert api.post(f"/matches/{match}/unmatch", headers=stranger.headers).status_code == 404


def test_unmatch_closes_it_for_both_and_since_gives_the_bare_id(api, world):
    a, b = world.person(), world.person()
    match, kept = world.match(a, b), world.match(b, world.person())
    since = inbox(api, b)["since"]
    for _ in range(2):
        assert api.post(f"/matches/{match}/unmatch", headers=a.headers).status_code == 204
    assert (ids(inbox(api, a)), ids(inbox(api, b))) == ([], [kept])
    assert api.get(f"/matches/{match}", headers=b.headers).status_code == 404
    changes = inbox(api, b, since=since)
    assert (changes["matches"], changes["closed"]) == ([], [str(match)])
    assert inbox(api, b, since=changes["since"])["closed"] == []
    assert world.value("SELECT count(*) FROM outbox WHERE type = 'unmatch'") == 2


def test_since_sees_a_change_that_commits_out_of_order(api, world, settings):
    me, slow, quick = world.person(), world.person(), world.person()
    world.swipe(me, slow)
    world.swipe(slow, me)
    with connect(settings) as other, other.transaction():
        (early,) = other.execute("SELECT make_match(%s, %s)", [me.id, slow.id]).fetchone()
        late = world.match(me, quick)
        first = inbox(api, me)
    assert ids(first) == [late]
    assert ids(inbox(api, me, since=first["since"])) == [early]


def test_a_match_that_moves_up_during_paging_is_in_the_next_changes(api, world):
    me = world.person()
    matches = [world.match(me, world.person()) for _ in range(5)]
    pages = [inbox(api, me, limit=2)]
    world.value("SELECT send_message(%s, %s, 'a', 'hello', NULL, NULL)", matches[0], me.id)
    pages.append(inbox(api, me, limit=2, cursor=pages[0]["next_cursor"]))
    assert [match for page in pages for match in ids(page)] == matches[:0:-1]
    assert pages[1]["next_cursor"] is None
    assert ids(inbox(api, me, since=pages[1]["since"])) == matches[:1]


def test_changes_page_too(api, world):
    me = world.person()
    world.match(me, world.person())
    since = inbox(api, me)["since"]
    matches = [world.match(me, world.person()) for _ in range(3)]
    first = inbox(api, me, since=since, limit=2)
    second = inbox(api, me, cursor=first["next_cursor"], limit=2)
    assert ids(first) + ids(second) == matches[::-1]


def test_the_tokens_and_cursors_of_the_first_release_go_on_working(api, world):
    me = world.person()
    world.match(me, world.person())
    then = unpack(inbox(api, me)["since"], list)[:3]
    match = world.match(me, world.person())
    for query in ({"since": pack(then)}, {"cursor": pack([then, then, NEWEST, 0])}):
        reply = inbox(api, me, **query)
        assert (ids(reply), reply["resync"]) == ([match], False)


def test_a_token_from_before_a_restore_gives_everything(api, world):
    me = world.person()
    match = world.match(me, world.person())
    assert ids(inbox(api, me, since=pack([1, 2**60, []]))) == [match]


@pytest.mark.parametrize("name", ["since", "cursor"])
def test_a_mangled_token_is_refused(api, world, name):
    me = world.person()
    for token in ("é", "x", "AAAA", pack([1, -1, []]), pack([2**64 - 1, 1, []])):
        assert api.get("/matches", params={name: token}, headers=me.headers).status_code == 422
