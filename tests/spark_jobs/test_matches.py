import re
import subprocess
import sys
from pathlib import Path

from spark_jobs.core.runner import run_jobs
from spark_jobs.tables import MATCHES
from tests.support.servers import environment

GUIDE = Path(__file__).parents[2] / "docs" / "numbers.md"


def test_the_lake_follows_matches_and_a_notebook_reads_them(settings, db, world, lake):
    ann, bob, cat, dan = (world.person() for _ in range(4))
    talking, silent, _today = (world.match(ann, other) for other in (bob, cat, dan))
    db.execute("SELECT block(%s, %s)", [bob.id, cat.id])  # a pair that never matched
    db.execute(
        "UPDATE pairs SET matched_at = now() - interval '1 day' WHERE match_id = ANY(%s)",
        [[talking, silent]],
    )
    run_jobs(settings, ["ingest"])
    for match, sender, held_for in [(talking, ann, None), (talking, bob, None), (silent, cat, "x")]:
        send = "SELECT send_message(%s, %s, 'a', 'hello', NULL, %s)"
        db.execute(send, [match, sender.id, held_for])
    db.execute("SELECT close_match(%s, %s)", [ann.id, cat.id])
    assert run_jobs(settings, ["ingest"])["ingest"]["matches"] == 2

    rows = {row.match_id: row for row in lake.read(MATCHES).collect()}
    assert len(rows) == 3
    assert rows[talking].matched_at < rows[talking].first_message_at < rows[talking].first_reply_at
    assert (rows[talking].messages, rows[talking].closed_at) == (2, None)
    assert (rows[silent].messages, rows[silent].first_message_at) == (0, None)
    assert rows[silent].closed_at

    (notebook,) = re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    printed = subprocess.check_output([sys.executable, "-c", notebook], env=environment(settings))
    area = world.value("SELECT to_hex(area) FROM profiles LIMIT 1")
    assert printed.decode().splitlines()[-1].split() == [area, "2", "1"]
