"""Stores that can lose a primary: Redis Cluster with a replica, and Postgres with a standby."""

import shutil
from contextlib import ExitStack, contextmanager

import psycopg

from infra.local.postgres import Postgres
from tests.support.cluster import ClusterNode, command, redis_servers
from tests.support.servers import kill
from tests.support.waiting import eventually


@contextmanager
def replicated_redis(folder):
    """Yields three primaries, and a replica of the first that is ready to take over."""
    with redis_servers(folder, cluster=True) as nodes, ExitStack() as running:
        first, replica = nodes[0], ClusterNode(folder, len(nodes))
        replica.start()
        running.callback(kill, replica)
        for node in (*nodes, replica):
            command(node, "CONFIG", "SET", "cluster-node-timeout", 3000)
            command(node, "CONFIG", "SET", "masterauth", first.password)
            command(node, "CONFIG", "SET", "repl-diskless-sync-delay", 0)
        for node in nodes:
            command(replica, "CLUSTER", "MEET", "127.0.0.1", node.port, node.bus_port)
        first_id = command(first, "CLUSTER", "MYID")
        eventually(lambda: first_id in command(replica, "CLUSTER", "NODES"), 60)
        command(replica, "CLUSTER", "REPLICATE", first_id)
        eventually(lambda: b"connected" in command(replica, "ROLE"), 60)
        eventually(lambda: all(command(n, "CLUSTER", "REPLICAS", first_id) for n in nodes), 60)
        yield nodes, replica


@contextmanager
def replicated_postgres(folder):
    """Yields a primary, its synchronous standby, and a URL that finds whichever takes writes."""
    primary, standby = Postgres(folder / "primary"), Postgres(folder / "standby")
    with ExitStack() as running:
        running.callback(standby.stop)
        running.callback(primary.stop)
        primary.start()
        primary.stop()
        shutil.copytree(primary.home, standby.home)
        _configure(primary, "synchronous_standby_names = '*'")
        _configure(standby, f"primary_conninfo = '{primary.url}'")
        (standby.folder / "data" / "standby.signal").touch()
        primary.start()
        standby.start()
        with psycopg.connect(primary.url, autocommit=True) as db:
            synchronous = "SELECT FROM pg_stat_replication WHERE sync_state = 'sync'"
            eventually(lambda: db.execute(synchronous).rowcount, 60)
        hosts = f"{primary.port},127.0.0.1:{standby.port}/postgres?target_session_attrs=read-write&"
        yield primary, standby, primary.url.replace(f"{primary.port}/postgres?", hosts)


def _configure(server, line):
    with (server.folder / "data" / "postgresql.auto.conf").open("a") as file:
        print(line, file=file)
