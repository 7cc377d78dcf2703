"""The inbox is kept by increments. Whatever happens, it agrees with the messages themselves."""

import uuid

from hypothesis import given
from hypothesis import strategies as st

STEPS = st.tuples(
    st.sampled_from(["send", "send", "hold", "release", "reject", "read"]),
    st.integers(0, 1),
    st.integers(0, 12),
)
SIDES = """
    SELECT unread, last_seq, their_read_seq,
        (SELECT count(*) FROM messages m WHERE m.match_id = i.match_id
            AND sender = other AND status = 'delivered' AND seq > read_seq),
        (SELECT coalesce(max(seq), 0) FROM messages m WHERE m.match_id = i.match_id
            AND (sender = person OR status = 'delivered')),
        (SELECT read_seq FROM inbox WHERE (person, match_id) = (i.other, i.match_id))
    FROM inbox i WHERE match_id = %s
"""


def test_counters_agree_with_the_messages(world):
    world.db.execute("SET synchronous_commit = off")

    @given(st.lists(STEPS, min_size=5, max_size=25))
    def check(steps):
        people = world.person(), world.person()
        match = world.match(*people)
        for action, side, seq in steps:
            if action == "read":
                world.db.execute("SELECT mark_read(%s, %s, %s)", [match, people[side].id, seq])
            elif action in ("send", "hold"):
                message = match, people[side].id, uuid.uuid4().hex, {"hold": "term"}.get(action)
                world.db.execute("SELECT send_message(%s, %s, %s, 'hi', NULL, %s)", message)
            else:
                world.db.execute(
                    "SELECT review_message(%s, %s, %s)", [match, seq, action == "release"]
                )
            a, b = world.db.execute(SIDES, [match])
            assert (a[:3], b[:3]) == (a[3:], b[3:])

    check()
