"""The files that a synthetic app would export, and the same rows as a plain COPY takes them."""

from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from PIL import Image

from features.vocabulary import DAY
from infra.store.postgres import Connection, load_queries
from matchdeck.demo import history, population
from matchdeck.demo.tastes import Tastes

SQL = load_queries(__file__, "exports.sql")
SWIPES_PER_PERSON = 50
MESSAGES_PER_MATCH = 25
WORDS = 'hey, how was your day? I "love" that café too 😊 shall we meet on Friday or next week'
WHEN = pa.timestamp("s", "UTC")


def write(folder: Path, rows: int, photos: int) -> None:
    people = population.generate(rows // SWIPES_PER_PERSON)
    swipes = history.generate(Tastes(people), per_person=90).slice(0, rows)
    matches = _matches(people, rows // MESSAGES_PER_MATCH)
    tables = {"profiles": people.table(), "swipes": swipes, "matches": matches}
    tables |= {"messages": _messages(matches, rows), "photos": _photos(people, folder, photos)}
    for name, table in tables.items():
        pyarrow.csv.write_csv(table, folder / f"{name}.csv")


def write_plain(db: Connection, folder: Path) -> None:
    """Once the people and their matches are imported."""
    ids = pa.table(list(db.execute(SQL["ids"]).fetchall()[0]), ["subject", "id"])
    pairs = pa.table(list(db.execute(SQL["pairs"]).fetchall()[0]), ["low", "high", "match_id"])
    with duckdb.connect() as duck:
        duck.register("ids", ids).register("pairs", pairs)
        for kind in ("swipes", "messages"):
            duck.read_csv(str(folder / f"{kind}.csv"), all_varchar=True).create_view("given")
            duck.sql(SQL[f"plain_{kind}"]).write_csv(str(folder / f"plain-{kind}.csv"))


def _matches(people: population.Population, count: int) -> pa.Table:
    random = np.random.default_rng(0)
    ends = np.unique(np.sort(random.integers(len(people), size=(count, 2))), axis=0)
    one, other = ends[ends[:, 0] != ends[:, 1]].T
    at = people.now - random.integers(30 * DAY, 60 * DAY, len(one))
    subjects = people.subjects()
    columns = [subjects.take(one), subjects.take(other), pa.array(at, WHEN)]
    return pa.table(columns, ["one", "other", "matched_at"])


def _messages(matches: pa.Table, count: int) -> pa.Table:
    """A few conversations are far longer than the rest. Most are over within a day or two."""
    random = np.random.default_rng(1)
    lengths = random.lognormal(0, 1.2, len(matches))
    theirs = matches.take(random.choice(len(matches), count, p=lengths / lengths.sum()))
    delays = np.minimum(random.exponential(DAY, count), 29 * DAY).astype(np.int64)
    texts = [" ".join(random.choice(WORDS.split(), n)) for n in random.integers(1, 24, 100_000)]
    is_reply = random.random(count) < 0.5
    columns = {
        "sender": pc.if_else(is_reply, theirs["other"], theirs["one"]),
        "recipient": pc.if_else(is_reply, theirs["one"], theirs["other"]),
        "text": pa.array(texts).take(random.integers(len(texts), size=count)),
        "sent_at": pc.add(theirs["matched_at"], pa.array(delays, pa.duration("s"))),
    }
    return pa.table(columns).sort_by("sent_at")


def _photos(people: population.Population, folder: Path, count: int) -> pa.Table:
    """Each of 1,500 by 2,000 pixels."""
    (folder / "originals").mkdir(exist_ok=True)
    picture = Image.effect_noise((375, 500), 60).convert("RGB").resize((1500, 2000))
    paths = [f"originals/{number}.jpg" for number in range(count)]
    for path in paths:
        picture.save(folder / path, comment=path)
    return pa.table({"subject": people.subjects().take(np.arange(count) // 4), "path": paths})
