from datetime import UTC, date, datetime, timedelta, timezone

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infra.errors import MatchdeckError
from matchdeck.importing.reading import source as sources
from matchdeck.importing.reading.dates import DAY, MOMENT
from matchdeck.importing.reading.source import Options, Source

EVENING = datetime(2024, 1, 31, 18, 30, tzinfo=UTC)


def read(values, column=MOMENT, **options):
    source = Source(pa.table({"at": values}), {"at": column}, Options(**options))
    found = [value for rows in source.read() for value in rows.values("at").to_pylist()]
    source.accept()
    return found


def test_spellings_of_one_moment_alone_and_mixed():
    spellings = [
        "2024-01-31T18:30:00Z",
        "2024-01-31 18:30",
        "2024-01-31 18:30:00+00",
        "2024-01-31T18:30:00.000000000Z",
        "2024-02-01T00:00:00+05:30",
        "2024-01-31 19:30:00 +0100",
        "2024-01-31 18:30:00 UTC",
        "2024/01/31 18:30",
        "31.01.2024 18:30:00,0",
        "Jan 31, 2024, 6:30 PM",
        "31-JAN-2024 18:30",
        "31 January 2024 1:30pm GMT-5",
        "Wed, 31 Jan 2024 18:30:00 GMT",
        "Wed Jan 31 2024 19:30:00 GMT+0100 (Central European Standard Time)",
        "January 31st, 2024 at 6:30\u202fPM",
        "1706725800",
        "1706725800.0",
        "1706725800000",
    ]
    assert [read([text]) for text in spellings] == [[EVENING]] * len(spellings)
    assert read(spellings) == [EVENING] * len(spellings)


@given(
    moment=st.datetimes(datetime(1991, 1, 1), datetime(2025, 1, 1)),  # noqa: DTZ001
    quarters=st.integers(-48, 56),
    spelling=st.sampled_from(
        ["%Y-%m-%dT%H:%M:%S.%f%z", "%d %b %Y %I:%M:%S.%f %p %z", "%m/%d/%Y %H:%M:%S,%f %z"]
    ),
)
def test_any_moment_survives_its_spelling(moment, quarters, spelling):
    moment = moment.replace(tzinfo=timezone(timedelta(minutes=15 * quarters)))
    assert read([moment.strftime(spelling)], day_first=False) == [moment]


def test_an_ambiguous_date_is_refused_until_the_user_settles_it():
    with pytest.raises(MatchdeckError, match=r"column at are ambiguous: '01/02/2024'.*--day-first"):
        read(["03/03/2024", "01/02/2024"], DAY, skip_bad_rows=True)
    assert read(["01/02/2024"], DAY, day_first=True) == [date(2024, 2, 1)]
    assert read(["01/02/2024"], DAY, day_first=False) == [date(2024, 1, 2)]


@pytest.mark.parametrize(("last", "first"), [("13/02/2024", (2, 1)), ("2/13/2024", (1, 2))])
def test_a_later_batch_can_settle_the_order(monkeypatch, last, first):
    monkeypatch.setattr(sources, "BATCH_ROWS", 2)
    assert read(["01/02/2024"] * 5 + [last], DAY)[0] == date(2024, *first)


def test_a_column_in_both_orders_is_refused():
    with pytest.raises(MatchdeckError, match="row 2: at must be a date with the day first"):
        read(["13/02/2024", "02/13/2024"], DAY)


def test_a_birth_date_is_the_day_as_written():
    assert read(["1990-06-15T00:00:00+02:00", "19900615"], DAY) == [date(1990, 6, 15)] * 2


@pytest.mark.parametrize(
    "text",
    [
        *("2023-02-29", "01/02/24", "45322", "2024", "soon", "2024-01-31 25:00", "a\nb"),
        *("2024-01-31 13:00 PM", "2024-01-31 18:30 CST", "2999-01-01", "1970-01-01"),
        *("epoch", "infinity", "31 Jan 24", "2024-01-31 18:61", "1.70673E+12"),
    ],
)
def test_what_is_not_a_possible_time_is_a_bad_row(text):
    with pytest.raises(MatchdeckError, match="row 2: at "):
        read(["2024-01-31", text])
