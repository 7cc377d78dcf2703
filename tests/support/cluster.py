"""Redis servers of a test's own, which it may kill: one alone, or a Cluster of three."""

from contextlib import contextmanager

import redis

from infra.local.redis import Redis
from infra.local.server import free_port
from tests.support.servers import kill
from tests.support.waiting import eventually

SLOTS = 16384


class ClusterNode(Redis):
    def __init__(self, home, number):
        super().__init__(home)
        self.folder = home / f"node-{number}"
        self.folder.mkdir(parents=True)
        self.bus_port = free_port()

    def options(self):
        return super().options() | {"cluster-enabled": "yes", "cluster-port": self.bus_port}


def command(server, *words):
    with redis.Redis.from_url(server.url) as client:
        return client.execute_command(*words)


def with_redis(settings, nodes):
    return settings.model_copy(update={"redis_url": nodes[0].url, "redis_cluster": len(nodes) > 1})


@contextmanager
def redis_servers(folder, *, cluster):
    """Yields the running servers. Any one's `url` will do for `redis_url`."""
    servers = [ClusterNode(folder, number) for number in range(3)] if cluster else [Redis(folder)]
    try:
        for server in servers:
            server.start()
        if cluster:
            _join(servers)
        yield servers
    finally:
        for server in servers:
            if server.process():
                kill(server)


def _join(nodes):
    for number, node in enumerate(nodes):
        first, end = (SLOTS * each // len(nodes) for each in (number, number + 1))
        command(node, "CLUSTER", "ADDSLOTSRANGE", first, end - 1)
        for other in nodes[:number]:
            command(node, "CLUSTER", "MEET", "127.0.0.1", other.port, other.bus_port)
    eventually(lambda: all(b"state:ok" in command(node, "CLUSTER", "INFO") for node in nodes), 60)
