import asyncio
import signal

import pytest

from serving.core.services import open_services
from serving.events import hub
from tests.support.api import serve
from tests.support.chat import close_code, conversation, drained, expect, listening, open_socket
from tests.support.cluster import redis_servers, with_redis
from tests.support.servers import kill
from tests.support.waiting import eventually

POSTPONED = "SELECT count(*) FROM outbox WHERE attempts > 1 AND delivered_at IS NULL"


@pytest.mark.parametrize("cluster", [False, True], ids=["single", "cluster"])
def test_sockets_outlive_redis_and_nothing_is_lost(settings, world, tmp_path, cluster):
    with (
        redis_servers(tmp_path, cluster=cluster) as servers,
        serve(with_redis(settings, servers)) as api,
    ):
        a, b = conversation(api, world)
        with listening(api, b.person) as socket, listening(api, other := world.person()) as others:
            for text in "abcdef":  # published at one node after another
                a.say(text)
                assert expect(socket, "message")["text"] == text
            eventually(lambda: drained(world))
            for server in servers:
                kill(server)

            a.say("meanwhile")
            eventually(lambda: world.value(POSTPONED))
            world.value("SELECT set_status(%s, 'banned')", other.id)
            assert close_code(others) == 4403
            with open_socket(api, additional_headers=a.person.headers) as latecomer:
                for server in servers:
                    server.start()
                expect(latecomer, "ready")
            expect(socket, "ready")
            assert b.texts(after=6) == ["meanwhile"]

            eventually(lambda: drained(world), 30)
            a.say("afterwards")
            while expect(socket, "message")["text"] != "afterwards":
                pass


def test_a_redis_that_falls_silent_is_noticed(settings, world, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(hub, "PING_SECONDS", 0.1)
    monkeypatch.setattr(hub, "SILENCE_SECONDS", 0.5)
    with (
        redis_servers(tmp_path, cluster=False) as servers,
        serve(with_redis(settings, servers)) as api,
        listening(api, world.person()) as socket,
    ):
        caplog.clear()
        servers[0].process().send_signal(signal.SIGSTOP)
        eventually(lambda: "subscribe" in caplog.text)
        servers[0].process().send_signal(signal.SIGCONT)
        assert expect(socket, "ready")


@pytest.mark.parametrize("turns", range(6))
def test_a_busy_subscriber_stops_whenever_it_is_cancelled(servers, turns):
    async def run():
        async with open_services(servers) as services:
            subject = services.shared(hub.Hub)
            subscriber = asyncio.create_task(subject.run_subscriber())
            with subject.listening(1) as listener:
                await listener.take()
            for person in range(100):
                with subject.listening(person):
                    pass
            for _ in range(turns):
                await asyncio.sleep(0)
            subscriber.cancel()
            stopped, _ = await asyncio.wait([subscriber], timeout=10)
            assert stopped

    asyncio.run(run())
