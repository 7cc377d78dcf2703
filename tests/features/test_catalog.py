import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features import behaviour, catalog
from features.catalog import FEATURES
from features.vocabulary import DAY
from tests.support.crowd import NOW, crowd, packed


@pytest.mark.parametrize("name", FEATURES)
def test_a_value_depends_on_its_own_pair_alone(name):
    """Training, a tile and a live build each see a pair in different company."""
    states = (
        np.random.default_rng(0).uniform(0, 1, (20, behaviour.STATE.itemsize // 4)).astype("<f4")
    )
    states[:, [0, 2]] += 1  # more swipes than likes
    people = crowd(20, behaviour=[b"", *map(bytes, states[1:])])
    together = catalog.matrix((name,), people[np.arange(10)], people[np.arange(10, 20)])
    assert np.isfinite(together).all()
    for row in range(10):
        two = [row, row + 10]
        given = vars(people).keys() - {"age", "now", "everyone", "rows", "_derived", "_mutual"}
        apart = type(people)({column: getattr(people, column)[two] for column in given}, NOW)
        assert catalog.matrix((name,), apart[[0]], apart[[1]]) == pytest.approx(together[[row]])


@given(st.sets(st.integers(0, 127)), st.sets(st.integers(0, 127)))
def test_shared_interests_are_counted(mine, theirs):
    people = crowd(2, interests=packed([sorted(mine), sorted(theirs)]))
    assert catalog.shared_interests(people[[0]], people[[1]]) == len(mine & theirs)


def test_an_account_that_seems_newer_than_its_swipe_has_no_tenure():
    people = crowd(2, created_at=[NOW + 1, NOW - 3 * DAY])
    assert catalog.tenure_days(people) == pytest.approx([np.nan, 3], nan_ok=True)


@pytest.mark.parametrize("name", [name for name in FEATURES if FEATURES[name].kind == "pair"])
def test_asking_one_way_round_first_changes_no_answer(name):
    """It would, for a feature that is marked `mutual` and is not."""
    people, compute = crowd(40), FEATURES[name].compute
    a, b, c = people[:10], people[10:20], people[20:30]
    compute(a, b)
    assert (compute(b, a) == compute(people[10:20], people[:10])).all()
    assert (compute(c, a) == compute(people[20:30], people[:10])).all()
