import lightgbm
import numpy as np
import pytest

from infra.errors import MatchdeckError
from models.learning import exchange

ROWS = np.random.default_rng(0).normal(size=(200, 2))


def fitted(names=("age_gap", "viewer_age"), **parameters):
    data = lightgbm.Dataset(ROWS, ROWS[:, 0] > 0, feature_name=list(names))
    own = {"objective": "binary", "verbose": -1, "num_threads": 1, **parameters}
    return lightgbm.train(own, data, 3)


@pytest.mark.parametrize("parameters", [{}, {"sigmoid": 2}, {"objective": "cross_entropy"}])
def test_an_imported_model_gives_the_chances_that_it_gave_its_maker(tmp_path, parameters):
    booster = fitted(**parameters)
    booster.save_model(tmp_path / "model.txt")
    model = exchange.read_model(tmp_path / "model.txt")
    assert model.features == ("age_gap", "viewer_age")
    assert model.predict(ROWS) == pytest.approx(booster.predict(ROWS))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (lambda: "", "whole model"),
        (lambda: fitted().model_to_string()[:600], "whole model"),
        (lambda: fitted(objective="regression").model_to_string(), "binary objective"),
        (lambda: fitted(["age_gap", "swiper"]).model_to_string(), "no feature swiper"),
    ],
)
def test_a_model_that_cannot_serve_is_refused(tmp_path, text, reason):
    (tmp_path / "model.txt").write_text(text())
    with pytest.raises(MatchdeckError, match=reason):
        exchange.read_model(tmp_path / "model.txt")
