import random
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from features.vocabulary import Decision
from infra.local.postgres import Postgres
from infra.local.programs import SERVERS, install
from infra.store.postgres import connect
from spark_jobs.core.runner import run_jobs
from spark_jobs.tables import SWIPES
from tests.support.api import serve
from tests.support.swiping import swipe, undo

pytestmark = [pytest.mark.long, pytest.mark.settings(swipes_per_minute=100_000)]


@contextmanager
def swiping(settings, people, seed):
    """Four clients swipe and undo through the API for as long as the block runs."""
    done = threading.Event()

    def client(api, number):
        dice = random.Random(seed + number)
        while not done.wait(0.02):
            swiper, target = dice.sample(people, 2)
            now = time.time_ns() // 10**6
            reply = swipe(api, swiper, target, dice.choice(["like", "pass", "pass"]), now)
            assert reply.status_code in (200, 429, 503), reply.text
            if dice.random() < 0.4:
                undo(api, swiper, target, now + 1)

    with serve(settings) as api, ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(client, api, n) for n in range(4)]
        try:
            yield
        finally:
            done.set()
        for each in clients:
            each.result()


def ingest(settings):
    return run_jobs(settings, ["ingest"])["ingest"]["swipes"]


def assert_copied_once(settings, lake):
    columns = ("swiper", "target", "revision", "decision")
    copied = sorted(map(tuple, lake.read(SWIPES).select(*columns).collect()))
    assert max(Counter(row[:3] for row in copied).values()) == 1
    with connect(settings) as db:
        truth = db.execute(f"SELECT {', '.join(columns)} FROM swipes").fetchall()
    assert {row[:2]: row for row in copied} == {row[:2]: row for row in truth}
    assert any(decision == Decision.UNDONE for *_, decision in truth)
    assert any(revision > 2 for _, _, revision, _ in truth)  # swiped again after an undo


def dump_and_restore(source_url, target_url):
    programs = install(*SERVERS) / "bin"
    dump = subprocess.check_output([programs / "pg_dump", "--format=custom", source_url])
    subprocess.run([programs / "pg_restore", "--dbname", target_url], input=dump, check=True)


def test_every_row_is_copied_once_under_load_and_after_a_restore(
    settings, world, lake, stage, tmp_path
):
    *people, slow = [world.person() for _ in range(80)]
    with swiping(settings, people, 0):
        held = stage.hold_swipe(slow, people[0], Decision.PASS)
        copied = [ingest(settings) for _ in range(4)]
        held.commit()
    assert all(copied[1:]), "the open transaction stalled the cursor"
    ingest(settings)
    assert_copied_once(settings, lake)

    with swiping(settings, people, 10):
        ingest(settings)  # leaves rows that the dump holds and the lake does not
    (old_xid,) = world.db.execute("SELECT pg_current_xact_id()::text::bigint").fetchone()
    server = Postgres(tmp_path)
    server.start()
    try:
        dump_and_restore(settings.postgres_url, server.url)
        restored = settings.model_copy(update={"postgres_url": server.url})
        with swiping(restored, people, 20):
            ingest(restored)
        with connect(restored) as db:  # reach the old cluster's xids, which restored rows carry
            while db.execute("SELECT pg_current_xact_id()::text::bigint").fetchone()[0] < old_xid:
                pass
        ingest(restored)
        assert_copied_once(restored, lake)
        assert ingest(restored) == 0
    finally:
        server.stop()
