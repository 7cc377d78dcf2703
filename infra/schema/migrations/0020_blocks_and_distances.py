"""Make again the blocks that deletions have shed, and fix the distance of each match."""

from infra.store.postgres import Connection

# A report was a block too, and still names its subject.
SHED_BLOCKS = """
    SELECT DISTINCT reporter, reported FROM reports r
    WHERE reporter IS NOT NULL
        AND NOT EXISTS (SELECT FROM profiles WHERE id = r.reported AND status <> 'deleted')
        AND NOT EXISTS (
            SELECT FROM blocks WHERE (blocker, blocked) = (r.reporter, r.reported) AND NOT active)
"""
FIX_DISTANCES = """
    WITH batch AS (
        SELECT low, high FROM pairs
        WHERE match_id > %s AND state = 'active' AND distance_km IS NULL
        ORDER BY match_id LIMIT 500),
    locked AS (SELECT low, high FROM pairs JOIN batch USING (low, high)
        ORDER BY low, high FOR NO KEY UPDATE OF pairs),
    fixed AS (
        UPDATE pairs SET distance_km = km_apart(low, high)
        WHERE (low, high) IN (TABLE locked) RETURNING match_id)
    SELECT max(match_id) FROM fixed
"""


def run(db: Connection) -> None:
    for pair in db.execute(SHED_BLOCKS).fetchall():
        db.execute("SELECT block(%s, %s)", pair)
    last = 0
    while last is not None:
        ((last,),) = db.execute(FIX_DISTANCES, [last]).fetchall()
