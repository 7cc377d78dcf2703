"""Comparing what phones sent and were told with what Postgres holds."""

from collections import Counter
from collections.abc import Sequence

from benchmarks.support.swipers import Sent
from infra.store.postgres import Connection
from serving.swipes.swipe import DECISIONS, LIKE

SWIPES = "SELECT swiper, target, decision FROM swipes"
MATCHES = "SELECT low, high, match_id FROM pairs WHERE state <> 'none'"
EVENTS = "SELECT match_id, recipient, type FROM outbox WHERE match_id IS NOT NULL"
UNDELIVERED = "SELECT FROM outbox WHERE delivered_at IS NULL"


def audit(db: Connection, sent: Sequence[Sent]) -> dict[str, int]:
    """How often each promise was broken."""
    stored = set(db.execute(SWIPES))
    asked = {(s.swiper, s.target, DECISIONS[s.decision]): s for s in sent}
    acknowledged = {row: swipe.reply for row, swipe in asked.items() if swipe.reply}
    likes = {(swiper, target) for swiper, target, decision in stored if decision >= LIKE}
    mutual = {(a, b) for a, b in likes if a < b and (b, a) in likes}
    matches = {(low, high): match_id for low, high, match_id in db.execute(MATCHES)}
    events = Counter(db.execute(EVENTS))
    due = {(match_id, person, "match") for pair, match_id in matches.items() for person in pair}
    return {
        "acknowledged swipes lost": len(acknowledged.keys() - stored),
        "swipes invented": len(stored - asked.keys()),
        "matches missing": len(mutual - matches.keys()),
        "matches invented": len(matches.keys() - mutual),
        "replies with a match that is not the stored one": sum(
            reply["matched"] and int(reply["match_id"]) != matches.get((min(a, b), max(a, b)))
            for (a, b, _), reply in acknowledged.items()
        ),
        "events missing": len(due - events.keys()),
        "events doubled": events.total() - len(events),
        "events invented": len(events.keys() - due),
        "events undelivered": len(db.execute(UNDELIVERED).fetchall()),
    }
