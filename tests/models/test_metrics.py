from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.learning import intervals, metrics


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4), st.integers(0, 2)), min_size=1))
def test_auc_is_the_share_of_pairs_in_the_right_order(swipes):
    wins = [
        (like[1] > other[1]) + (like[1] == other[1]) / 2
        for like, other in product(swipes, swipes)
        if like[0] and not other[0] and like[2] == other[2]
    ]
    found = metrics.auc(*map(np.array, zip(*swipes, strict=True)))
    assert found == (pytest.approx(np.mean(wins)) if wins else None)


@pytest.mark.parametrize("within_viewers", [False, True])
def test_a_margin_holds_95_of_100_differences_between_equally_good_scores(within_viewers):
    random, viewers, inside = np.random.default_rng(0), np.arange(600) // 10, []
    groups = viewers if within_viewers else None
    for _ in range(400):
        truth = random.normal(size=600) + random.normal(size=60)[viewers]
        liked = truth > random.logistic(size=600)
        a, b = truth + random.normal(size=(2, 600)) + random.normal(size=(2, 60))[:, viewers]
        moves = metrics.auc_influence(liked, a, groups) - metrics.auc_influence(liked, b, groups)
        gap = metrics.auc(liked, a, groups) - metrics.auc(liked, b, groups)
        inside.append(abs(gap) <= metrics.margin(moves, viewers))
    assert 0.92 < np.mean(inside) < 0.98


def test_gini_runs_from_equality_to_one_taking_all():
    assert metrics.gini(np.ones(50)) == pytest.approx(0)
    assert metrics.gini(np.arange(1000)) == pytest.approx(1 / 3, abs=0.01)
    assert metrics.gini(np.arange(100) == 0) == pytest.approx(0.99)


def test_drift_is_seen_in_a_shift_and_in_values_going_missing():
    before, after = np.random.default_rng(0).normal(size=(2, 5000))
    assert metrics.stability_index(before, after) < 0.02
    assert metrics.stability_index(before, after + 1) > 0.25
    assert metrics.stability_index(before, np.where(after > 0, np.nan, after)) > 0.25


def test_an_interval_holds_the_true_difference_19_times_in_20():
    random = np.random.default_rng(0)
    trials = [
        intervals.difference(random.poisson(1.0, 400), random.poisson(1.3, 100)) for _ in range(600)
    ]
    assert np.mean([gain.low < 0.3 < gain.high for gain in trials]) == pytest.approx(0.95, abs=0.02)
