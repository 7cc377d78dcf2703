"""Two people on two API processes, of which only one runs the worker."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from infra.store.postgres import connect
from tests.support import servers
from tests.support.chat import Side, drained, expect, listening, receive
from tests.support.swiping import swipe
from tests.support.waiting import eventually
from tests.support.world import World


@pytest.fixture(scope="module")
def site(new_installation):
    settings = new_installation()
    with (
        connect(settings) as db,
        servers.api(settings) as working,
        servers.api(settings, "--no-worker") as bare,
        working.client() as east,
        bare.client() as west,
    ):
        yield World(settings, db), east, west


def matched(site):
    world, east, west = site
    a, b = world.person(), world.person()
    match = world.match(a, b)
    eventually(lambda: drained(world))
    return Side(east, a, match), Side(west, b, match)


def test_a_conversation_from_match_to_unmatch(site):
    world, east, west = site
    ann, bob = world.person(), world.person()
    with (
        listening(east, ann) as phone,
        listening(west, ann) as tablet,
        listening(west, bob) as bobs,
        listening(east, onlooker := world.person()) as onlookers,
    ):

        def everyone_gets(kind):
            frames = [receive(socket) for socket in (phone, tablet, bobs)]
            assert {(frame["type"], frame["match_id"]) for frame in frames} == {(kind, match)}
            assert frames[0] == frames[1]
            return frames[0]

        swipe(east, ann, bob)
        match = swipe(west, bob, ann).json()["match_id"]
        a, b = Side(east, ann, match), Side(west, bob, match)
        assert everyone_gets("match")["user_id"] == str(bob.id)

        bobs.send(json.dumps({"type": "typing", "match_id": match}))
        assert receive(phone)["type"] == receive(tablet)["type"] == "typing"

        b.say("Hello, Ann")
        assert everyone_gets("message").items() >= a.page()["messages"][0].items()

        a.read(1)
        assert everyone_gets("read").items() >= {"seq": 1, "reader_id": str(ann.id)}.items()

        b.request("POST", "/unmatch")
        everyone_gets("unmatch")

        own = world.match(onlooker, world.person())
        assert receive(onlookers)["match_id"] == str(own)


def test_a_client_that_keeps_reconnecting_misses_nothing(site):
    a, b = matched(site)
    since, seen = b.api.get("/matches", headers=b.person.headers).json()["since"], {}
    with ThreadPoolExecutor() as pool:
        talking = pool.submit(lambda: [a.say(str(number)) for number in range(1, 101)])
        while len(seen) < 100:
            with listening(b.api, b.person) as socket:
                inbox = b.api.get("/matches", params={"since": since}, headers=b.person.headers)
                since = inbox.json()["since"]
                if inbox.json()["matches"]:
                    missed = b.page(after=max(seen, default=0), limit=200)["messages"]
                    seen |= {message["seq"]: message["text"] for message in missed}
                if len(seen) < 100:
                    frame = expect(socket, "message")
                    if frame["seq"] == len(seen) + 1:
                        seen[frame["seq"]] = frame["text"]
        talking.result()
    assert seen == {number: str(number) for number in range(1, 101)}


def test_a_block_races_a_stream_of_sends(site):
    world = site[0]
    a, b = matched(site)
    stored = f"SELECT count(*) FROM messages WHERE match_id = {a.match}"

    def talk():
        accepted = 0
        while (status := a.post().status_code) != 404:
            accepted += status == 200
        return accepted

    with listening(b.api, b.person) as socket, ThreadPoolExecutor() as pool:
        talkers = [pool.submit(talk) for _ in range(4)]
        expect(socket, "message")
        b.api.post(f"/users/{a.person.id}/block", headers=b.person.headers).raise_for_status()
        at_the_block = world.value(stored)
        assert sum(talker.result() for talker in talkers) == world.value(stored) == at_the_block
        expect(socket, "unmatch")
        eventually(lambda: drained(world))
        world.match(b.person, world.person())
        assert receive(socket)["type"] == "match"
