"""Swipes in and out by COPY."""

import io
from collections.abc import AsyncIterator
from datetime import UTC, datetime, timedelta

import numpy as np
import psycopg
import pyarrow as pa
from pyarrow import csv

from infra.store.postgres import AsyncConnection, load_queries
from infra.store.swipes.interface import CHANGE_COLUMNS, Loaded
from infra.store.swipes.postgres import writing
from infra.store.swipes.rule import Action

SQL = load_queries(__file__, "bulk.sql")
CHUNK_BYTES = 16 * 2**20
POSTGRES_EPOCH_US = 946_684_800_000_000
UNIX_EPOCH = datetime.fromtimestamp(0, UTC)

CHANGES = pa.schema(
    (name, pa.timestamp("us", "UTC") if name == "swiped_at" else pa.type_for_alias(kind))
    for name, kind in CHANGE_COLUMNS.items()
)


async def read(db: AsyncConnection, rows: str, after: datetime) -> AsyncIterator[pa.RecordBatch]:
    async with db.transaction():
        await db.execute(SQL["formats"], prepare=False)
        async with db.cursor().copy(SQL["copy_out"].format(rows=rows), [after]) as copy:
            lines = bytearray()
            while line := await copy.read():
                lines += line
                if len(lines) > CHUNK_BYTES:
                    yield _parse(lines)
                    lines = bytearray()
    if lines:
        yield _parse(lines)


def _parse(lines: bytearray) -> pa.RecordBatch:
    names = csv.ReadOptions(column_names=CHANGES.names, use_threads=False, block_size=len(lines))
    types = csv.ConvertOptions(column_types=CHANGES, true_values=["t"], false_values=["f"])
    return pa.concat_batches(csv.read_csv(io.BytesIO(lines), names, None, types).to_batches())


async def load(db: AsyncConnection, swipes: np.ndarray) -> Loaded:
    """Straight into the table if none is stored yet, which is the usual case and twice as fast."""
    data = _binary(swipes)
    added, unchanged, replaced = np.zeros((3, len(swipes)), bool)
    try:
        async with db.transaction():
            await _copy_in(db, "swipes", data)
        return Loaded(~added, unchanged, replaced, [])
    except (psycopg.errors.UniqueViolation, psycopg.errors.DeadlockDetected):
        pass
    async with db.transaction():
        await db.execute(SQL["stage"], prepare=False)
        await _copy_in(db, "new_swipes", data)
        merging = await db.execute(SQL["add_staged"], prepare=False, binary=True)
        ((inserted, same),) = await merging.fetchall()
        await db.execute(SQL["unstage"], prepare=False)
        added[inserted], unchanged[same] = True, True
        contested = np.flatnonzero(~added & ~unchanged)
        actions = [_action(swipe) for swipe in swipes[contested]]
        results = await writing.revise(db, actions) if actions else []
    before = []
    for i, result in zip(contested, results, strict=True):
        if result.before and result.after != result.before:
            replaced[i] = True
            before.append(result.before)
    return Loaded(added, unchanged, replaced, before)


def _action(swipe: np.void) -> tuple[Action, datetime]:
    swiper, target, decision = (int(swipe[name]) for name in ("swiper", "target", "decision"))
    at = UNIX_EPOCH + timedelta(microseconds=int(swipe["swiped_at"]))
    return Action(swiper, target, decision, imported=True), at


async def _copy_in(db: AsyncConnection, table: str, data: bytes) -> None:
    async with db.cursor().copy(SQL["copy_in"].format(table=table)) as copy:
        await copy.write(data)


def _binary(swipes: np.ndarray) -> bytes:
    """COPY's binary format: each row is a count of fields, then each field after its length."""
    fields = {name: swipes[name] for name in ("swiper", "target", "swiped_at", "decision")}
    fields["swiped_at"] = fields["swiped_at"] - POSTGRES_EPOCH_US
    fields["imported"] = np.ones(len(swipes), bool)
    columns = [np.full(len(swipes), len(fields), ">i2")]
    for values in fields.values():
        columns.append(np.full(len(swipes), values.itemsize, ">i4"))
        columns.append(values.astype(values.dtype.newbyteorder(">")))
    return b"PGCOPY\n\xff\r\n\0" + bytes(8) + np.rec.fromarrays(columns).tobytes() + b"\xff\xff"
