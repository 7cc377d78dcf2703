"""Past messages. They arrive read, with their own times, and pass no policy or limit.

A pair's row exists before its match does, so messages can come first: nobody can read them until
the match follows.
"""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from infra.store.postgres import load_queries
from infra.text import is_blank
from matchdeck.importing.kind import ADDED, UNCHANGED, Kind, Tally, Values
from matchdeck.importing.reading import duck
from matchdeck.importing.reading.columns import SUBJECT, text
from matchdeck.importing.reading.dates import MOMENT
from matchdeck.importing.reading.rows import Rows
from matchdeck.importing.writing.target import Target
from serving.chat.schemas import MAX_TEXT

SQL = load_queries(__file__, "messages.sql")
WAITING = "kept unseen until their match is imported"
PAIR = pa.schema(
    {"low": "int64", "high": "int64", "match_id": "int64", "last_seq": "int32", "waits": "bool"}
)


def _derive(_: Target, rows: Rows, values: Values) -> Values:
    surely_shows = pc.match_substring_regex(values["text"], "[!-~]")
    others = pc.if_else(surely_shows, None, values["text"])
    rows.reject(rows.parse("text", is_blank, pa.bool_(), others), "text", "has nothing to see")
    people = values["sender"], values["recipient"]
    return {"low": pc.min_element_wise(*people), "high": pc.max_element_wise(*people)}


def _write(target: Target, messages: pa.Table) -> Tally:
    """It gets whole conversations."""
    pairs = _lock_pairs(target, messages)
    started = pairs.filter(pc.field("last_seq") > 0)["match_id"].to_pylist()
    ((stored,),) = target.db.execute(SQL["stored"], [started], prepare=False, binary=True)
    known = pa.table({"client_msg_id": pa.array(stored, pa.string())})
    new = duck.query(SQL["number"], {"given": messages, "pairs": pairs, "known": known})
    if len(new):
        target.copy("messages", new.drop_columns("waits"))
        ends = new.group_by("match_id").aggregate([("seq", "max"), ("sent_at", "max")])
        target.execute(SQL["settle"], **ends.to_pydict())
    waiting = pc.sum(new["waits"], min_count=0).as_py()
    return Counter(
        {ADDED: len(new) - waiting, WAITING: waiting, UNCHANGED: len(messages) - len(new)}
    )


def _lock_pairs(target: Target, messages: pa.Table) -> pa.Table:
    wanted = messages.group_by(["low", "high"]).aggregate([]).to_pydict()
    target.execute(SQL["lock_pairs"], **wanted)
    (columns,) = target.db.execute(SQL["pairs"], wanted, prepare=False, binary=True)
    return pa.table(list(columns), schema=PAIR)


KIND = Kind(
    columns={"sender": SUBJECT, "recipient": SUBJECT, "text": text(MAX_TEXT), "sent_at": MOMENT},
    people=("sender", "recipient"),
    derive=_derive,
    if_hidden="Remove the messages that it hides. If there are none",
    key=("low", "high"),
    keep="all",
    write=_write,
    rows_per_transaction=25_000,
    writers=2,
    tables=("messages", "pairs", "inbox"),
)
