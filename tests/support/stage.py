"""Forcing a race into one order."""

from concurrent.futures import ThreadPoolExecutor

from features.vocabulary import Decision
from infra.store.postgres import connect
from tests.support.waiting import eventually

WAITING = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND cardinality(pg_blocking_pids(pid)) > 0
"""


class Stage:
    """Puts transactions in an exact order, by holding one open until others wait for it."""

    def __init__(self, settings, world, stack):
        self._settings, self._world, self._stack = settings, world, stack
        self._threads = stack.enter_context(ThreadPoolExecutor(4))

    def hold(self, query, *parameters):
        """Run a statement and return its connection, with the transaction still open."""
        db = connect(self._settings)
        self._stack.callback(db.close)
        db.execute("BEGIN")
        db.execute(query, parameters)
        return db

    def hold_swipe(self, swiper, target, decision=Decision.LIKE):
        insert = "INSERT INTO swipes (swiper, target, decision) VALUES (%s, %s, %s)"
        return self.hold(insert, swiper.id, target.id, int(decision))

    def blocked(self, call, *arguments):
        """Start a call, and return its future once it waits for a lock."""
        before = self._world.value(WAITING)
        future = self._threads.submit(call, *arguments)
        eventually(lambda: self._world.value(WAITING) > before or future.done(), 30)
        assert not future.done(), f"it did not wait: {future.result()}"
        return future

    def waiting(self, query, *parameters):
        def execute():
            with connect(self._settings) as db:
                return db.execute(query, parameters).fetchone()[0]

        return self.blocked(execute)
