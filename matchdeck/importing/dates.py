"""Dates and times in their many spellings. A spelling with two readings is never guessed."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdeck.importing.rows import Rows
from matchdeck.importing.source import Source

MOMENT = pa.timestamp("us", "UTC")
EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)  # anything before is a placeholder for "unknown"
CLOCK_SKEW = timedelta(days=1)

# A file has few distinct days and zones, so those are read in Python and the clock in Arrow.
PARTS = (
    r"(?i)^(?P<day>.+?)(?:(?:T|,?\s+)(?P<hour>\d\d?):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?[\s\x{202f}]*(?P<half>[AP]M)?\s*(?P<zone>.*))?$"
)
UNIX_TIME = r"^(\d{10}(\.\d+)?|\d{13})$"  # in seconds or milliseconds
YEAR_LAST = r"^(?P<first>\d\d?)[-/. ]+(?P<second>\d\d?)[-/. ]+\d{4}\b"
ZONE = re.compile(r"(?:Z|UTC|GMT)?(?:([-+])([01]?\d):?([0-5]\d)?)?(?: UTC)?", re.IGNORECASE)
DAY_FORMATS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
NOT_A_DATE = "must be a date like 2024-01-31"
NOT_A_TIME = "must be a time like 2024-01-31T18:30:00Z"


class DateColumn:
    """Reads one column of a file, batch after batch. A time without a zone is in UTC."""

    def __init__(self, source: Source, name: str) -> None:
        self.source, self.name = source, name

    def days(self, rows: Rows) -> pa.Array:
        """The dates as written: a time or a zone beside one does not move it."""
        column = rows[self.name]
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.date32())
        written = pc.extract_regex(column, PARTS).field("day")
        return rows.parse(self.name, self._day, pa.date32(), part=_like(column, written))

    def moments(self, rows: Rows) -> pa.Array:
        if self.name not in rows.columns:
            return pa.nulls(len(rows.lines), MOMENT)
        moments = self._moments(rows)
        latest = datetime.now(UTC) + CLOCK_SKEW
        rows.reject(pc.greater(moments, pa.scalar(latest, MOMENT)), self.name, "is in the future")
        too_early = pc.less(moments, pa.scalar(EARLIEST, MOMENT))
        rows.reject(too_early, self.name, f"is before {EARLIEST.year}")
        return moments

    def _moments(self, rows: Rows) -> pa.Array:
        column = rows[self.name]
        if pa.types.is_timestamp(column.type):
            return column.cast(MOMENT, safe=False)
        for iso in (MOMENT, pa.timestamp("us")):
            with suppress(pa.ArrowInvalid):
                column.drop_null()[:1].cast(iso)  # a cast is slow to fail, so try one value first
                return column.cast(iso).cast(MOMENT)
        is_unix = pc.match_substring_regex(column, UNIX_TIME)
        unix = pc.if_else(is_unix, column, None).cast(pa.float64())
        unix = pc.if_else(pc.less(unix, 1e10), unix, pc.divide(unix, 1000))
        seconds = pc.coalesce(unix, self._seconds(rows, pc.if_else(is_unix, None, column)))
        return pc.round(pc.multiply(seconds, 1e6)).cast(pa.int64(), safe=False).cast(MOMENT)

    def _seconds(self, rows: Rows, column: pa.Array) -> pa.Array:
        """Since 1970, for a day that may be followed by a clock time and a zone."""
        parts = pc.extract_regex(column, PARTS)
        day = rows.parse(self.name, self._day, pa.date32(), _like(column, parts.field("day")))
        clock = pc.binary_join_element_wise(*map(parts.field, ("hour", "minute", "half")), " ")
        minutes = pc.subtract(
            rows.parse(self.name, _minutes, pa.float64(), _like(column, clock)),
            rows.parse(self.name, _offset, pa.float64(), _like(column, parts.field("zone"))),
        )
        second = pc.utf8_lpad(pc.replace_substring(parts.field("second"), ",", "."), 1, "0")
        minutes = pc.add(minutes, pc.multiply(day.cast(pa.int32()), 1440.0))
        return pc.add(pc.multiply(minutes, 60), second.cast(pa.float64()))

    def _day(self, text: str) -> date:
        if not (found := re.match(YEAR_LAST, text)):
            return _first_reading(text, DAY_FORMATS)
        first, second = int(found["first"]), int(found["second"])
        day_first = self._day_first
        if day_first is None and first != second and min(first, second) > 0:
            raise self.source.refusal(
                f"the dates in column {self.name} are ambiguous: {text!r} can be read two ways."
                " Pass --day-first or --month-first"
            )
        try:
            return _first_reading(text, ("%d %m %Y" if day_first else "%m %d %Y",))
        except ValueError:
            order = "day" if day_first else "month"
            raise ValueError(f"must be a date with the {order} first, like the others") from None

    @cached_property
    def _day_first(self) -> bool | None:
        """Settled by the options, or by the dates in the column that have only one reading."""
        if self.source.options.day_first is not None:
            return self.source.options.day_first
        for column in self.source.scan(self.name):
            found = pc.extract_regex(column, YEAR_LAST).drop_null()
            first, second = numbers = np.array([part.cast(pa.int8()) for part in found.flatten()])
            low, high = numbers.min(axis=0), numbers.max(axis=0)
            if len(telling := np.flatnonzero((low <= 12) & (high > 12) & (high <= 31))):
                return bool(first[telling[0]] > second[telling[0]])
        return None


def _like(column: pa.Array, part: pa.Array) -> pa.Array:
    """A part of each value, null where the value is."""
    return pc.if_else(column.is_valid(), part, None)


@lru_cache(maxsize=1 << 16)
def _first_reading(text: str, formats: tuple[str, ...]) -> date:
    spaced = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", " ".join(re.split(r"[-/.,\s]+", text)))
    for spelling in formats:
        with suppress(ValueError):
            return datetime.strptime(spaced, spelling).replace(tzinfo=UTC).date()
    raise ValueError(NOT_A_DATE)


def _minutes(clock: str) -> int:
    hour, minute, half = clock.upper().split(" ")
    hours = int(hour or 0)
    if hours > (12 if half else 23):
        raise ValueError(NOT_A_TIME)
    return 60 * (hours % 12 + 12 * (half == "PM") if half else hours) + int(minute or 0)


def _offset(zone: str) -> int:
    """In minutes. A name such as CST is refused: it stands for several zones."""
    if not (found := ZONE.fullmatch(zone)):
        raise ValueError(NOT_A_TIME)
    sign, hours, minutes = found.groups("0")
    return (-1 if sign == "-" else 1) * (60 * int(hours) + int(minutes))
