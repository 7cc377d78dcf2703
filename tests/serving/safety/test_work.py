"""No statement's work grows with a person's history, or with the length of the queue."""

from serving.admin import queue, reports
from serving.core.fields import LAST_ID
from serving.core.paging import NEWEST, OLDEST
from serving.safety import actions, screening
from tests.support.buffers import buffers
from tests.support.safety import SIGN_UP

HISTORY = """
    WITH n AS (SELECT n, subject_hash(n::text) AS stranger FROM generate_series(1, 20000) n),
    blocks AS (
        INSERT INTO subject_blocks (blocker_hash, blocked_hash, named, name)
        SELECT subject_hash_of(%(actor)s), stranger, n, '' FROM n
        UNION ALL SELECT stranger, subject_hash_of(%(other)s), %(other)s, '' FROM n),
    reports AS (
        INSERT INTO reports (reporter, reported, subject_hash, reason, details)
        SELECT %(actor)s, %(other)s, subject_hash_of(%(other)s),
            CASE n %% 2 WHEN 0 THEN 'spam' ELSE 'underage' END, n::text FROM n),
    held AS (
        INSERT INTO held_content (person, field, value, reason, waiting)
        SELECT CASE n %% 2 WHEN 0 THEN n ELSE %(other)s END, 'bio', n::text, '', n %% 2 = 0 FROM n),
    sanctions AS (INSERT INTO sanctions (subject_hash, kind) SELECT stranger, 'banned' FROM n),
    audit AS (
        INSERT INTO audit_log (admin, action, subject_hash) SELECT 'mo', 'ban', stranger FROM n)
    INSERT INTO messages (match_id, seq, sender, client_msg_id, text, status)
    SELECT %(match)s, n, %(other)s, n::text, 'hello', 'held' FROM n
"""


def test_each_statement_touches_few_pages(world, db):
    ada, bob = world.person(), world.person()
    given = {"actor": ada.id, "other": bob.id, "match": world.match(ada, bob)}
    db.execute(HISTORY, given)
    db.execute("ANALYZE")
    given |= {"person": bob.id, "subject": bob.subject, "kind": "banned", "grave": ["underage"]}
    given |= {"reason": "spam", "details": "", "limit": 21, "before": LAST_ID}
    given |= {"at": OLDEST, "id": 0, "seq": 0}
    statements = {
        actions: ["block", "unblock", "report"],
        screening: ["texts"],
        queue: ["grave", "others"],
        reports: [
            "open_reports",
            "reports_about",
            "audit_log_about",
            "person",
            "impose",
            "sanctions",
        ],
    }
    touched = {
        name: buffers(db, module.SQL[name], given)
        for module, names in statements.items()
        for name in names
    }
    touched["blocks"] = buffers(db, actions.SQL["blocks"], given | {"at": NEWEST})
    touched["sign-up"] = buffers(db, SIGN_UP, ["newcomer"])
    assert {name: count for name, count in touched.items() if count > 150} == {}
