"""Embeddings of people's photos or bios, from which the ranker places newcomers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from features import vectors
from infra.store.postgres import load_queries
from matchdeck.importing.kind import Kind, Tally
from matchdeck.importing.reading.columns import SUBJECT
from matchdeck.importing.reading.lists import LISTS, numbers
from matchdeck.importing.reading.rows import Column, Rows
from matchdeck.importing.writing.target import Target

SQL = load_queries(__file__, "vectors.sql")


def _read(rows: Rows, name: str) -> pa.Array:
    lists = numbers(rows, name)
    lengths = pc.list_value_length(lists)
    rows.reject(pc.equal(lengths, 0), name, "is empty")
    too_long = pc.greater(lengths, vectors.LONGEST)
    rows.reject(too_long, name, f"has more than {vectors.LONGEST:,} numbers")
    encoded = np.full(len(lists), None, object)
    if rows.good.any():
        length = rows.source.settled.setdefault(name, lengths[rows.good.argmax()].as_py())
        rows.reject(
            pc.not_equal(lengths, length), name, f"must have {length} numbers, as the first"
        )
        matrix = np.asarray(lists.filter(rows.good).flatten()).reshape(-1, length)
        encoded[rows.good] = vectors.encode(matrix)
    return pa.array(encoded, pa.binary())


def _write(target: Target, rows: pa.Table) -> Tally:
    return target.tally(SQL["store"], **rows.to_pydict())


KIND = Kind(
    columns={"subject": SUBJECT, "vector": Column(_read, native=LISTS)},
    people=("subject",),
    key=("subject",),
    keep="same",
    write=_write,
    rows_per_check=2000,
    tables=("profiles",),
)
