import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features import catalog
from infra.errors import MatchdeckError
from models.learning import evaluation, examples, fitting, gate, metrics, training
from models.scoring import rankers
from models.scoring.model import MissingFeatureError, Model
from tests.support.crowd import crowd
from tests.support.daters import history


@pytest.fixture(scope="module")
def swipes():
    return history(count=300, days=24)


@pytest.fixture(scope="module")
def first(swipes):
    return training.train(swipes[:3600], {})


def test_a_few_thousand_swipes_train_a_calibrated_model_as_good_as_the_like_rates(swipes, first):
    later = swipes[3600:]
    chances = evaluation.predict(first.trained.model, later)
    rates = later["features"]["viewer_like_rate"] + later["features"]["candidate_like_rate"]
    assert first.wins
    assert metrics.auc(later["liked"], chances) >= metrics.auc(later["liked"], rates)
    assert metrics.calibration_error(later["liked"], chances) < 0.04


def test_the_kept_model_has_the_newest_swipes_and_the_judged_one_has_not(swipes, first):
    assert first.trained.model.newest_swipe == swipes["at"][3599]
    assert (
        first.trained.holdout.newest_swipe < swipes["at"][3600 - first.card["data"]["test_swipes"]]
    )


def test_the_card_is_plain_json_that_names_nobody(swipes, first):
    kept = json.dumps(first.card, allow_nan=False) + first.trained.model.encode()
    assert not any(str(person) in kept for person in np.unique(swipes["viewer"]))


@pytest.mark.parametrize("seed", range(5))
def test_a_model_trained_on_shuffled_labels_is_refused(swipes, seed):
    shuffled = swipes[:2400].copy()
    shuffled["liked"] = np.random.default_rng(seed).permutation(shuffled["liked"])
    outcome = training.train(shuffled, {})
    assert not outcome.wins
    assert "guessing" in outcome.card["verdict"]


def test_the_same_swipes_in_any_order_give_the_same_model_which_does_not_win_again(swipes, first):
    again = training.train(swipes[:3600][::-1], {1: first.trained}, serving=1)
    assert again.trained == first.trained
    assert not again.wins
    assert again.card["rivals"]["1"]["log_loss"] == again.card["metrics"]["log_loss"]


def test_a_model_wins_when_tastes_have_changed(swipes, first):
    changed = swipes.copy()
    changed["liked"][3600:] &= changed["features"]["candidate_age"][3600:] < 35
    outcome = training.train(changed, {1: first.trained}, serving=1)
    assert outcome.wins
    assert "beats version 1" in outcome.card["verdict"]


@pytest.mark.parametrize(
    ("log_loss", "auc_per_viewer", "wins", "words"),
    [
        (0.3482, 0.70, False, "by more than chance"),
        (0.3470, 0.70, True, "margin 0.0006"),
        (0.3470, 0.695, True, "beats"),
        (0.3470, 0.68, False, "orders each person's cards worse"),
    ],
)
def test_only_a_gain_beyond_chance_that_spoils_no_deck_wins(log_loss, auc_per_viewer, wins, words):
    own = {"scorer_error": 0, "log_loss": log_loss, "auc_per_viewer": auc_per_viewer}
    rival = {"log_loss": 0.3484, "margin": 0.0006}
    rival |= {"auc_per_viewer": 0.70, "auc_per_viewer_margin": 0.01}
    won, verdict = gate.verdict({"metrics": own, "against": 1, "rivals": {"1": rival}}, 100)
    assert (won, words in verdict) == (wins, True)


def test_cards_drawn_at_random_are_measured_apart(swipes, first):
    drawn = swipes[:3600].copy()
    drawn["at_random"] = drawn["candidate"] % 4 == 0
    outcome = training.train(drawn, {})
    test = training.hold_out(examples.in_order(drawn))[1]
    test = test[test["at_random"]]
    chances = evaluation.predict(outcome.trained.holdout, test)
    assert outcome.card["at_random"]["metrics"]["auc"] == metrics.auc(test["liked"], chances)
    assert (outcome.card["at_random"]["swipes"], first.card["at_random"]) == (len(test), None)


def test_own_parameters_reach_lightgbm_even_if_masks_cannot_hold_the_trees(swipes):
    odd = swipes.copy()
    odd["liked"] = (odd["features"]["viewer_age"] % 2) == (odd["features"]["candidate_age"] > 40)
    own = {"num_leaves": 100, "min_child_samples": 2, "n_estimators": 3, "lambda_l2": 0}
    outcome = training.train(odd, {}, overrides=own)
    trees = outcome.trained.model.booster.dump_model()["tree_info"]
    assert [tree["num_leaves"] > 64 for tree in trees[-4:]] == [False, True, True, True]
    assert outcome.card["parameters"]["min_data_in_leaf"] == 2


@pytest.mark.parametrize("own", [{"num_leafs": 7}, {"num_leaves": 1}, {"objective": "lambdarank"}])
def test_a_parameter_that_would_be_ignored_or_is_wrong_is_refused(swipes, own):
    with pytest.raises(MatchdeckError, match="Fix MATCHDECK_LIGHTGBM_PARAMS"):
        training.train(swipes[:1000], {}, overrides=own)


def test_a_model_that_the_fast_scorer_gets_wrong_is_refused(swipes, monkeypatch):
    right = rankers.tabulate

    def wrong(*model):
        tables = right(*model)
        return replace(tables, leaves=tables.leaves * np.float32(1.01))

    monkeypatch.setattr(rankers, "tabulate", wrong)
    outcome = training.train(swipes[:3600], {})
    assert not outcome.wins
    assert "fast scorer" in outcome.card["verdict"]


@pytest.mark.parametrize(("column", "count"), [("viewer", 0), ("liked", 2000), ("at", 2000)])
def test_swipes_that_are_too_few_or_all_alike_are_not_trained_on(swipes, column, count):
    alike = swipes[:count].copy()
    alike[column] = swipes[column][0]
    with pytest.raises(training.TooFewSwipesError):
        training.train(alike, {})


@pytest.mark.parametrize("value", [0, np.nan])
def test_features_that_say_nothing_give_the_like_rate(swipes, value):
    blank = swipes[:1500].copy()
    blank["features"] = value
    outcome = training.train(blank, {})
    assert not outcome.wins
    chances = evaluation.predict(outcome.trained.model, blank)
    assert chances == pytest.approx(blank["liked"].mean(), abs=0.05)


def test_trees_learn_what_a_line_cannot(swipes):
    odd = swipes.copy()
    odd["liked"] = (odd["features"]["viewer_age"] > 34) ^ (odd["features"]["candidate_age"] > 40)
    assert training.train(odd, {}).card["metrics"]["auc"] > 0.95


def test_a_declared_trend_holds_even_against_the_data(swipes):
    perverse = swipes[:3600].copy()
    perverse["liked"] |= perverse["features"]["distance_km"] > 40
    model = fitting.fit(perverse, fitting.Recipe(rounds=30))
    farther = perverse.copy()
    farther["features"]["distance_km"] += 20
    assert (evaluation.predict(model, farther) <= evaluation.predict(model, perverse)).all()


def test_a_new_feature_is_trained_on_while_an_older_model_still_serves(first, monkeypatch):
    people = crowd(50)
    pair = people[np.arange(25)], people[np.arange(25, 50)]
    before = rankers.BoosterRanker(first.trained.model)(*pair)
    monkeypatch.setattr(catalog, "FEATURES", dict(catalog.FEATURES))

    @catalog.feature("pair")
    def photo_gap(viewers, candidates):
        return candidates.photo_count - viewers.photo_count

    swipes = history(count=300, days=12)
    swipes["liked"] &= swipes["features"]["photo_gap"] > -2
    outcome = training.train(swipes, {1: first.trained}, serving=1)
    assert outcome.wins
    assert outcome.card["plots"]["importance"]["photo_gap"] > 0.3
    older = Model.decode(first.trained.model.encode())
    assert rankers.fastest(older)(*pair) == pytest.approx(before, abs=1e-5)

    monkeypatch.undo()
    with pytest.raises(MissingFeatureError, match="photo_gap"):
        Model.decode(outcome.trained.model.encode())


@given(st.lists(st.integers(1, 9), min_size=1), st.integers(0, 9))
def test_a_split_loses_nothing_and_keeps_each_moment_on_one_side(times, after):
    rows = np.zeros(len(times), examples.layout())
    rows["at"] = sorted(times)
    earlier, later = examples.split(rows, 0.2, 100, after)
    assert len(earlier) + len(later) == len(rows)
    assert len(earlier)
    assert (later["at"] > max(earlier["at"][-1], after)).all()
