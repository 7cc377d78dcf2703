import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from features import behaviour
from features.behaviour import RANK, STATE
from features.ragged import Ragged
from features.vocabulary import DAY
from tests.support.crowd import NOW, crowd


def read(*records):
    return behaviour.decode(Ragged.from_bytes([bytes(np.float32(r)) for r in records], "<f4"))


def test_stored_records_keep_their_meaning():
    """The first release's were bare. A field that moves would misread both kinds."""
    bare = np.arange(29)
    for state in read(bare, [-8, *bare]):
        assert [state[name] for name in STATE.names[:11]] == list(range(11))
        assert state["taste"].tolist() == [*range(11, 19), *[0] * (RANK - 8)]
        assert state["style"].tolist() == [*range(20, 28), *[0] * (RANK - 8)]
        assert (state["taste_evidence"], state["style_evidence"]) == (19, 28)


def test_records_with_fewer_or_more_fields_are_read():
    states = read([], [9, 3], [-RANK, 9, 4], [-RANK, *np.ones(1000)])
    assert states["likes_given"].tolist() == [0, 3, 4, 1]
    assert states["style_evidence"].tolist() == [0, 0, 0, 1]


@given(st.lists(st.integers(1, 2 * RANK), max_size=5))
def test_a_record_of_any_rank_is_read_field_by_field(ranks):
    written = [np.zeros(1, behaviour.layout(rank)) for rank in ranks]
    for record in written:
        for number, name in enumerate(STATE.names, 1):
            record[name] = number
    states = read(*(behaviour.encode(record).values for record in written))
    for state, rank in zip(states, ranks, strict=True):
        for number, name in enumerate(STATE.names, 1):
            values = np.atleast_1d(state[name])
            assert (values[:rank] == number).all()
            assert not values[rank:].any()


def test_times_shown_fades():
    states = np.zeros(2, STATE)
    states["shown_lately"], states["last_shown_day"] = 40, NOW // DAY - np.array([0, 14])
    assert behaviour.times_shown(crowd(2, behaviour=behaviour.encode(states))).tolist() == [40, 10]
