"""Dates and times in their many spellings. A spelling with two readings is never guessed."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from infra.store.postgres import load_queries
from matchdeck.importing.reading import duck
from matchdeck.importing.reading.rows import Column, Rows
from matchdeck.importing.reading.source import Source

SQL = load_queries(__file__, "dates.sql")
IN_UTC = pa.timestamp("us", "UTC")
EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)  # anything before is a placeholder for "unknown"
CLOCK_SKEW = timedelta(days=1)


def _days(rows: Rows, name: str) -> pa.Array:
    """The dates as written: a time or a zone beside one does not move it."""
    with suppress(pa.ArrowInvalid):
        return rows[name].cast(pa.date32())
    return _spelled_out(rows, name, "a date like 2024-01-31")[0]


def _moments(rows: Rows, name: str) -> pa.Array:
    """A time without a zone is in UTC."""
    moments = _iso(rows[name])
    if moments is None:
        days, microseconds = _spelled_out(rows, name, "a time like 2024-01-31T18:30:00Z")
        moments = pc.add(days.cast(IN_UTC), microseconds.cast(pa.duration("us")))
    latest, earliest = pa.array([datetime.now(UTC) + CLOCK_SKEW, EARLIEST], IN_UTC)
    rows.reject(pc.greater(moments, latest), name, "is in the future")
    rows.reject(pc.less(moments, earliest), name, f"is before {EARLIEST.year}")
    return moments


def _iso(cells: pa.Array) -> pa.Array | None:
    """The usual spelling, which Arrow reads many times faster."""
    if isinstance(cells, pa.TimestampArray):
        return cells.cast(IN_UTC, safe=False)
    for iso in (IN_UTC, pa.timestamp("us")):
        with suppress(pa.ArrowInvalid):
            cells.drop_null()[:1].cast(iso)  # a cast is slow to fail, so try one value first
            return cells.cast(iso).cast(IN_UTC)
    return None


def _spelled_out(rows: Rows, name: str, expected: str) -> tuple[pa.Array, pa.Array]:
    """Each cell's day, and the microseconds from that day's start in UTC."""
    day_first, month_first, microseconds = _readings(rows[name])
    is_unread = pc.or_(pc.coalesce(day_first, month_first).is_null(), microseconds.is_null())
    rows.reject(pc.and_(rows[name].is_valid(), is_unread), name, f"must be {expected}")
    if day_first.equals(month_first):
        return day_first, microseconds
    if not (order := _order(rows.source, name)):
        example = rows[name].filter(pc.not_equal(day_first, month_first))[0].as_py()
        raise rows.source.refusal(
            f"the dates in column {name} are ambiguous: {example[:40]!r} can be read two ways."
            " Pass --day-first or --month-first"
        )
    days = day_first if order == "day" else month_first
    is_odd = pc.and_(rows[name].is_valid(), days.is_null())
    rows.reject(is_odd, name, f"must be a date with the {order} first, like the others")
    return days, microseconds


def _readings(cells: pa.Array) -> list[pa.Array]:
    readings = duck.query(SQL["readings"], {"cells": pa.table({"cell": cells})})
    return [column.combine_chunks() for column in readings.columns]


def _order(source: Source, name: str) -> str | None:
    """Settled by the options, or by the column's first date that has only one reading."""
    if source.options.day_first is not None:
        return "day" if source.options.day_first else "month"
    if name not in source.settled:
        for cells in source.scan(name):
            day_first, month_first, _ = _readings(cells)
            if telling := day_first.filter(pc.xor(day_first.is_valid(), month_first.is_valid())):
                source.settled[name] = "day" if telling[0].is_valid else "month"
                break
    return source.settled.get(name)


DAY = Column(_days, native=(pa.TimestampArray,))
MOMENT = Column(_moments, native=(pa.TimestampArray,))
