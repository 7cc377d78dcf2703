"""What is written once in NumPy and once in SQL gives the same in both."""

from datetime import UTC, datetime, timedelta

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from features import interests
from features.activity import DORMANT_SECONDS
from features.ragged import Ragged


@given(names=st.lists(st.text("abcé", max_size=4), max_size=12))
def test_the_sketch_of_interests(db, names):
    query = "SELECT codes, interest_bits(codes) FROM interest_codes(%s::text[]) codes"
    codes, bits = db.execute(query, [names]).fetchone()
    sketch = interests.sketch(Ragged.from_bytes([codes], "<u8"))
    assert interests.folded(sketch).view(np.int64).tolist() == [bits]


def test_who_is_active(world):
    edge, minute = datetime.now(UTC) - timedelta(seconds=DORMANT_SECONDS), timedelta(minutes=1)
    assert world.value("SELECT is_active(%s)", edge + minute)
    assert not world.value("SELECT is_active(%s)", edge - minute)
