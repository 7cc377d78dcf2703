import numpy as np
from numpy.testing import assert_array_equal

from features import attribute_features, catalog, traits
from tests.support.crowd import crowd, packed

NAN = np.nan
ODD = "long-term, ideally: 100%"


def height(cm):
    return (traits.code("height") << traits.VALUE_BITS) + traits.ZERO + round(cm * 1000)


def test_each_feature_means_what_its_name_says():
    en, fr, ar = (traits.option("speaks", name) for name in ("en", "fr", "ar"))
    odd, fun = (traits.option("goal", name) for name in (ODD, "fun"))
    held = [[height(170), odd, en, fr], [height(180.5), fun, fr], [odd, ar], []]
    people = crowd(4, traits=packed(held, ">i8"))
    (chose_odd,) = attribute_features.names("goal", "choice", [ODD])[1:2]
    expected = {
        "viewer.height": [170] * 4,
        "candidate.height": [170, 180.5, NAN, NAN],
        "gap.height": [0, 10.5, NAN, NAN],
        chose_odd: [1, 0, 1, NAN],
        "same.goal": [1, 0, 1, NAN],
        "shared.speaks": [2, 1, 0, 0],
        "candidate.never_declared": [NAN] * 4,
    }
    values = catalog.matrix(tuple(expected), people[[0] * 4], people)
    assert_array_equal(values.T, list(expected.values()))
