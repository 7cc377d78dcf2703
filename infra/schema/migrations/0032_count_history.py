"""Fill the daily totals from what an installation already holds."""

from infra.store.postgres import Connection

START_OVER = """
    UPDATE pairs SET area = NULL, first_reply_at = NULL WHERE area IS NOT NULL;
    TRUNCATE active_days, new_totals, daily_totals
"""
PEOPLE = """
    INSERT INTO active_days SELECT d.* FROM profiles p, days_of(p) d
    WHERE p.id BETWEEN %(low)s AND %(high)s AND p.status <> 'deleted' ON CONFLICT DO NOTHING
"""
SWIPES = """
    SELECT count_activity(array_agg(swiper), array_agg(day), array_agg(made), array_agg(likes))
    FROM (
        SELECT swiper, utc_day(swiped_at) AS day, count(*)::int AS made,
            count(*) FILTER (WHERE is_like(decision))::int AS likes
        FROM swipes WHERE swiper BETWEEN %(low)s AND %(high)s AND NOT is_undone(decision)
        GROUP BY 1, 2) days
"""
MATCHES = """
    UPDATE pairs SET area = p.area FROM profiles p
    WHERE low BETWEEN %(low)s AND %(high)s AND p.id = low AND p.status <> 'deleted'
        AND matched_at IS NOT NULL
"""
CONVERSATIONS = """
    SELECT count_conversations(array_agg(match_id)) FROM pairs
    WHERE low BETWEEN %(low)s AND %(high)s AND last_seq > 0
"""
BATCHES = """
    SELECT min(id), max(id) FROM (SELECT id, row_number() OVER (ORDER BY id) AS n FROM profiles) p
    GROUP BY n / 2000
"""


def run(db: Connection) -> None:
    db.execute(START_OVER, prepare=False)
    batches = db.execute(BATCHES).fetchall()
    for query in (PEOPLE, SWIPES, MATCHES, CONVERSATIONS):
        for low, high in batches:
            db.execute(query, {"low": low, "high": high})
