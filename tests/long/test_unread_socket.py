import json
import sys

import psutil
import pytest

from infra.store import keys
from tests.support import servers
from tests.support.chat import listening
from tests.support.waiting import eventually


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="it takes TCP_USER_TIMEOUT")
def test_a_socket_that_never_reads_loses_its_connection(settings, world, redis):
    person = world.person()
    with (
        servers.api(settings) as server,
        server.client() as api,
        listening(api, person, max_queue=1, ping_interval=None, close_timeout=0) as deaf,
    ):

        def is_held():
            connections = psutil.Process(server.process.pid).net_connections()
            return any(each.raddr == deaf.local_address for each in connections)

        assert is_held()
        for _ in range(400):  # 24 MB, more than the kernel buffers
            redis.publish(keys.events(person.id), json.dumps({"text": "x" * 60_000}))
        eventually(lambda: not is_held(), 60)
        assert server.metric("matchdeck_sockets") == 0
