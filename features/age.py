"""How old someone is. Its twin in SQL is `age_on`, and a test holds the two equal."""

import numpy as np
import numpy.typing as npt

from features.ragged import Array


def age_on(day: npt.ArrayLike, birth_date: npt.ArrayLike) -> Array:
    """Whole years, from dates or days since 1970.

    Someone born on 29 February ages on 1 March in other years.
    """
    return (_yyyymmdd(day) - _yyyymmdd(birth_date)) // 10000


def _yyyymmdd(dates: npt.ArrayLike) -> Array:
    """Dates as numbers whose difference, in ten thousands, is whole years."""
    day = np.asarray(dates, "datetime64[D]")
    month = day.astype("datetime64[M]")
    year, month_of_year = np.divmod(month.astype(np.int64), 12)
    return year * 10000 + month_of_year * 100 + (day - month).astype(np.int64)
