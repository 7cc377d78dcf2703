from datetime import date

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from features.age import age_on


@pytest.mark.parametrize(
    ("day", "age"), [(date(2026, 2, 28), 17), (date(2026, 3, 1), 18), (date(2028, 2, 29), 20)]
)
def test_someone_born_on_29_february_ages_in_march(day, age):
    assert age_on(day, date(2008, 2, 29)) == age


def test_ages_agree_with_postgres(db):
    days = st.dates(date(1910, 1, 1), date(2040, 1, 1))

    @given(st.lists(days, min_size=2, max_size=2).map(sorted))
    @example([date(2008, 2, 29), date(2026, 2, 28)])
    def check(dates):
        born, day = dates
        (age,) = db.execute("SELECT age_on(%s, %s)", [day, born]).fetchone()
        assert age_on(day, born) == age

    check()
