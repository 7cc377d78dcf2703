"""A page costs the same for someone with thousands of matches as for someone with a page."""

import pytest

from serving.chat import sending
from serving.core.fields import LAST_ID
from serving.core.paging import NEWEST
from serving.matches import inbox, marks
from serving.notifications import badges
from tests.support.api import problem
from tests.support.buffers import buffers
from tests.support.chat import conversation

# In no order, so that reading all of one person's rows takes a page for nearly each.
HISTORY = """
    INSERT INTO inbox (person, match_id, other, matched_at, active_at, last_seq, xid)
    SELECT CASE WHEN n %% 4 = 0 THEN %s ELSE n END, n, CASE WHEN n %% 8 = 0 THEN n END,
        now(), now(), 1, '3'
    FROM generate_series(1, 20000) n ORDER BY md5(n::text)
"""


def test_no_statement_of_the_inbox_reads_the_whole_of_it(world, db):
    me = world.person().id
    db.execute(HISTORY, [me])
    db.execute("ANALYZE inbox")
    page = {"viewer": me, "match_id": 0, "limit": 5}
    statements = {
        "active": (inbox.ACTIVE, page | {"place": NEWEST}),
        "changed": (inbox.CHANGED, page | {"place": LAST_ID, "newest": 0, "running": []}),
        "later": (inbox.CHANGED, page | {"place": 3, "match_id": 99, "newest": 0, "running": []}),
        "mark": (marks.SQL["mark"], page),
        "badges": (badges.SQL["inbox"], {"person": me, "most": badges.MOST_MATCHES}),
    }
    costs = {name: buffers(db, *statement) for name, statement in statements.items()}
    assert max(costs.values()) < 100, costs


@pytest.mark.settings(chat_hold_terms=["moneygram"])
def test_held_messages_cannot_pile_up_in_a_readers_way(api, world, monkeypatch):
    monkeypatch.setattr(sending, "MOST_HELD_IN_A_ROW", 2)
    spammer, _ = conversation(api, world)
    assert [spammer.say("moneygram")["status"] for _ in range(2)] == ["held"] * 2
    assert problem(spammer.post("moneygram")) == (422, "message_rejected")
    assert spammer.say("sorry")["status"] == "delivered"
