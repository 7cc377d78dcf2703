import lightgbm
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.scoring import scorer
from models.scoring.rankers import BoosterRanker, LiveRanker, MaskRanker, fastest
from models.scoring.scorer_tables import ZERO, score_few, tabulate
from tests.support.crowd import crowd, random_model

FEATURES = 7
CATEGORICAL = [1, 5]


def train(rng, leaves, missing):
    rows = rng.normal(size=(1500, FEATURES)).round(rng.integers(0, 4))
    rows[:, CATEGORICAL] = rng.integers(0, 40, (1500, 2))
    signal = np.sin(rows * rng.normal(size=FEATURES) * 3).sum(axis=1)
    holes = (rng.random(rows.shape) < 0.15) & (np.arange(FEATURES) != 2)  # one is never missing
    rows[holes] = np.nan
    parameters = {
        "objective": "binary",
        "num_leaves": leaves,
        "min_data_in_leaf": 2,
        "min_data_per_group": 5,
        "use_missing": missing != "none",
        "zero_as_missing": missing == "zero",
        "verbose": -1,
        "num_threads": 1,
    }
    data = lightgbm.Dataset(rows, signal + 2 * holes[:, 0] > 0, categorical_feature=CATEGORICAL)
    return lightgbm.train(parameters, data, int(rng.integers(1, 30)))


def awkward_values(booster, rng, count):
    """Feature x row, drawn from every threshold, its two neighbours, and the special values."""
    splits = booster.trees_to_dataframe()
    special = [np.nan, 0, ZERO, -ZERO, 1e-36, -0.5, -1, -3, 0.999, 2.5, 77, 1e6, *range(41)]
    columns = []
    for name in booster.feature_name():
        numeric = (splits.split_feature == name) & (splits.decision_type == "<=")
        at = splits.threshold[numeric].to_numpy(float).clip(-1e38, 1e38).astype(np.float32)
        pool = [*at, *np.nextafter(at, np.inf), *np.nextafter(at, -np.inf), *special, np.nan]
        columns.append(rng.choice(pool, count))
    return np.array(columns, np.float32)


@settings(max_examples=25)
@given(
    seed=st.integers(0, 2**32),
    leaves=st.sampled_from([2, 7, 31, 32, 33, 64]),
    missing=st.sampled_from(["nan", "zero", "none"]),
)
def test_the_scorer_equals_lightgbm(seed, leaves, missing):
    rng = np.random.default_rng(seed)
    booster = train(rng, leaves, missing)
    values = awkward_values(booster, rng, 3000)
    kinds = rng.choice(["viewer", "candidate", "pair"], FEATURES)

    scores = scorer.score_matrix(tabulate(booster.dump_model(), kinds), values.T)

    expected = booster.predict(values.T, raw_score=True, num_threads=1)
    np.testing.assert_allclose(scores, expected, rtol=0, atol=1e-5)
    few = score_few(tabulate(booster.dump_model(), ["pair"] * FEATURES), values.T)
    np.testing.assert_allclose(few, expected, rtol=0, atol=1e-5)


def test_all_rankers_give_a_pair_the_same_probability():
    model, people = random_model(), crowd(300, seed=1)
    viewers, candidates = (people[s] for s in np.random.default_rng(0).integers(0, 300, (2, 2000)))
    expected = BoosterRanker(model)(viewers, candidates)
    assert expected.std() > 0.05
    for ranker in (MaskRanker, LiveRanker):
        assert ranker(model)(viewers, candidates) == pytest.approx(expected, abs=1e-5)


def test_a_model_with_too_many_leaves_is_scored_by_lightgbm():
    assert isinstance(fastest(random_model(trees=2, leaves=100)), BoosterRanker)
    assert isinstance(fastest(random_model(trees=2, leaves=64)), MaskRanker)
