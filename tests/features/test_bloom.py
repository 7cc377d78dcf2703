import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from features import bloom
from features.ragged import Ragged
from tests.support.crowd import packed


@given(st.lists(st.lists(st.integers(1, 2**63 - 1), max_size=300), min_size=1, max_size=5))
def test_a_filter_holds_all_that_was_added(lists):
    ids = Ragged.from_bytes(packed(lists), "<i8")
    filters = bloom.empty(bloom.words_for(ids.lengths))
    bloom.add(filters, ids)
    values, rows = ids.flatten()
    assert bloom.contains(filters[rows], values).all()
    assert not bloom.contains(filters, np.full(len(lists), 7))[ids.lengths == 0].any()


def test_a_full_filter_hides_about_one_stranger_in_a_hundred():
    swiped, strangers = np.random.default_rng(0).integers(1, 2**63, (2, 48_000))
    words = np.array([9000])
    assert not bloom.is_outgrown(words, len(swiped))
    assert bloom.is_outgrown(words, len(swiped) + 1)
    filters = bloom.empty(words)
    bloom.add(filters, Ragged.from_lengths(swiped, np.array([len(swiped)])))
    assert bloom.contains(filters, strangers).mean() < 0.011
