"""Leases, which keep jobs out of each other's way.

A lease is a lock of one Postgres connection, so it ends when its holder dies. It also ends when
Postgres restarts or fails over, and then its holder has to stop.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import psycopg

from infra.errors import MatchdeckError
from infra.settings import Settings
from infra.store.postgres import Connection, connect, load_queries

SQL = load_queries(__file__, "leases.sql")

LAKE = "lake"  # jobs share it; `maintain` takes it alone, so it removes no file from under them
PHOTOS = "photos"  # a backup takes it, and no photo is deleted meanwhile
WATCH_SECONDS = 0.1
SILENCE_MS = 60_000  # a holder that is cut off gives up before Postgres frees its leases


class Lease:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def is_held(self) -> bool:
        try:
            self._db.execute("SELECT")
        except psycopg.Error:
            return False
        return True

    def check(self) -> None:
        if not self.is_held():
            raise MatchdeckError(
                "The job stopped, because it lost its connection to Postgres and with it its"
                " leases. Run it again."
            )


def try_shared(db: Connection, name: str) -> bool:
    """Share a lease until this transaction ends, unless someone has it alone."""
    return db.execute(SQL["try_shared"], {"name": name}).fetchall() == [(True,)]


@contextmanager
def leased(
    settings: Settings,
    names: Iterable[str],
    *,
    shared: bool = False,
    stop: Callable[[], None] = lambda: None,
) -> Iterator[Lease]:
    """Wait for these leases, in order, and hold them through the block.

    If they are lost, `stop` is called from another thread, and the block ends in an error.
    """
    with connect(settings, tcp_user_timeout=SILENCE_MS) as db:
        for name in names:
            db.execute(SQL["shared" if shared else "alone"], {"name": name})
        lease, is_over = Lease(db), threading.Event()

        def watch() -> None:
            while not is_over.wait(WATCH_SECONDS):
                if not lease.is_held():
                    stop()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield lease
        except Exception:
            lease.check()  # if they were lost, that is the cause to report
            raise
        finally:
            is_over.set()
            watcher.join()
        lease.check()
