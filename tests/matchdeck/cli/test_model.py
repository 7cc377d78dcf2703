import csv
import io
import json
import re
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from typer.testing import CliRunner

from features import behaviour
from features.vocabulary import Decision
from infra.errors import MatchdeckError
from matchdeck.cli.main import app
from models import registry
from models.learning import training
from tests.support.daters import history
from tests.support.servers import environment


@pytest.fixture(scope="module")
def outcomes():
    swipes = history(count=200, days=16)
    first = training.train(swipes[:2000], {})
    return first, training.train(swipes, {1: first.trained}, serving=1)


@pytest.fixture
def matchdeck(settings, db, outcomes):
    """Runs a command, with version 1 serving and version 2 registered."""
    for outcome in outcomes:
        card = deepcopy(outcome.card) | {"promoted": outcome.wins}
        card["data"]["tables"] = {"swipes": 0}
        registry.add(db, outcome.trained.model.encode(), card)
    registry.promote(db, 1)

    def run(*words):
        options = {"env": environment(settings), "catch_exceptions": False}
        done = CliRunner().invoke(app, list(map(str, words)), **options)
        assert done.exit_code == 0, done.output
        return done.stdout

    return run


def states(matchdeck):
    return [row["state"] for row in json.loads(matchdeck("model", "list", "--json"))]


def test_promote_and_rollback_say_what_serves_and_how_decks_follow(matchdeck):
    matchdeck("experiment", "start", 2, "--share", 0.1)
    assert states(matchdeck) == ["serving", "in experiment"]
    assert "ended experiment 1" in matchdeck("model", "promote", 2)
    assert states(matchdeck) == ["retired", "serving"]
    assert re.search("to version 1.*run decks", matchdeck("model", "rollback"))
    assert "to the simple order" in matchdeck("model", "rollback")
    assert matchdeck("model", "list").count("rolled back") == 2


@pytest.mark.parametrize(
    "command", ["promote 9", "report 9", "compare 1 9", "compare -- -1 0", "promote " + "9" * 30]
)
def test_an_unknown_version_is_refused(matchdeck, command):
    with pytest.raises(MatchdeckError, match="no model version"):
        matchdeck("model", *command.split())


def test_a_version_whose_feature_is_gone_cannot_be_put_in_service(matchdeck, db, outcomes):
    stale = registry.add(db, replace(outcomes[0].trained.model, features=("gone",)).encode(), {})
    for command in (("model", "promote"), ("experiment", "start")):
        with pytest.raises(MatchdeckError, match="no feature gone"):
            matchdeck(*command, stale)


def test_compare_shows_both_on_the_newer_ones_test_swipes(matchdeck, outcomes):
    card = outcomes[1].card
    compared = json.loads(matchdeck("model", "compare", 2, 1, "--json"))
    assert [side["auc"] for side in compared["metrics"]] == [
        card["metrics"]["auc"],
        card["rivals"]["1"]["auc"],
    ]
    assert "could be chance" in matchdeck("model", "compare", 1, 2)
    assert "the simple order" in matchdeck("model", "compare", 0, 1)


def test_the_report_is_one_page_that_fetches_nothing(matchdeck, world, outcomes, tmp_path):
    received = np.float32([0, 0, 9, 3]).tobytes()
    world.insert("person_features", {"id": world.person().id, "behaviour": received}, "id")
    matchdeck("model", "report", 2, "--output", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert [link[:5] for link in re.findall(r'(?:src|href)="([^"]*)', page)] == ["data:"] * 7
    for text in ("Version 2", "Version 1 was serving", f"{outcomes[1].card['metrics']['auc']:.4f}"):
        assert text in page
    assert f"±{outcomes[1].card['rivals']['1']['margin']:.4f}" in page
    assert matchdeck("model", "report").strip().endswith("model-1.html")


@pytest.fixture
def predict(matchdeck, tmp_path):
    def run(*pairs):
        with (tmp_path / "pairs.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("swiper", "target"), *pairs])
        header, *rows = csv.reader(io.StringIO(matchdeck("model", "predict", file.name)))
        assert header == ["swiper", "target", "like_probability"]
        return rows

    return run


def test_predict_scores_unswiped_pairs_in_order_from_published_behaviour(predict, world):
    for subject, appeal in (("plain", -2), ("lovely", 2)):
        state = np.zeros(1, behaviour.STATE)
        state["appeal"] = appeal
        row = {
            "id": world.person(subject=subject).id,
            "behaviour": behaviour.encode(state).values.tobytes(),
        }
        world.insert("person_features", row, "id")
    world.person(subject="new", paused=True)
    rows = predict(("new", "lovely"), ("new", "plain"), ("new", "lovely"))
    assert [row[1] for row in rows] == ["lovely", "plain", "lovely"]
    assert 1 > float(rows[0][2]) == float(rows[2][2]) > float(rows[1][2]) > 0
    assert predict() == []


def test_predict_learns_from_swipes_that_no_job_has_seen(predict, world):
    easy, choosy, _ = (world.person(subject=name) for name in ("easy", "choosy", "next"))
    for stranger in (world.person() for _ in range(12)):
        world.swipe(easy, stranger, Decision.LIKE, imported=True)
        world.swipe(choosy, stranger, Decision.PASS)
    chances = [float(row[2]) for row in predict(("easy", "next"), ("choosy", "next"))]
    assert chances[0] > chances[1] + 0.3


def test_predict_disarms_formulas_and_leaves_ordinary_subjects_alone(predict, world):
    formulas = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3"]
    ordinary = ["007", "NA", "+33612345678", "-42", "auth0|a-b", "a@example.com", 'say "hi", José']
    for subject in formulas + ordinary:
        world.person(subject=subject)
    rows = predict(*((subject, "007") for subject in formulas + ordinary))
    assert [row[0] for row in rows] == [f"'{subject}" for subject in formulas] + ordinary


def test_predict_names_the_line_of_an_unknown_person(predict, world):
    known = world.person().subject
    with pytest.raises(MatchdeckError, match=r"line 3: target has no profile \(found 'nobody'\)"):
        predict((known, known), (known, "nobody"))


def test_an_experiment_counts_matches_per_viewer_in_each_arm(matchdeck, world, db):
    people = [world.person() for _ in range(120)]
    early = {"swiped_at": datetime.now(UTC) - timedelta(days=1)}
    matchdeck("experiment", "start", 2, "--share", 0.5)
    assert "too early" in matchdeck("experiment", "report")

    arms = registry.in_service(db).arm_of(np.array([person.id for person in people]))
    admirer = world.person()  # who liked everyone beforehand, and so is no viewer of this test
    for person, arm in zip(people, arms.tolist(), strict=True):
        world.swipe(admirer, person, **early)
        likes_back = arm or person is people[np.argmin(arms)]
        world.swipe(person, admirer, Decision.LIKE if likes_back else Decision.PASS, arm=arm)
        world.value("SELECT make_match(%s, %s)", person.id, admirer.id)
    for person, senders in zip(np.array(people)[arms == 1], [(0, 1), (0, 0), (1,)], strict=False):
        pair = person.id, admirer.id
        match = world.value("SELECT match_id FROM pairs WHERE %s IN (low, high)", person.id)
        for number, sender in enumerate(senders):
            send = "SELECT send_message(%s, %s, %s, 'Hello', NULL, NULL)"
            world.value(send, match, pair[sender], str(number))
    matchdeck("experiment", "stop")
    world.match(people[0], people[1])  # too late to count

    results = json.loads(matchdeck("experiment", "report", "--json"))
    control, trial = results["arms"]
    assert (control["viewers"], trial["viewers"]) == (120 - arms.sum(), arms.sum())
    assert control["matches_per_viewer"]["value"] == pytest.approx(1 / control["viewers"])
    assert trial["matches_per_viewer"]["value"] == 1
    assert trial["conversations_per_viewer"]["value"] == pytest.approx(1 / trial["viewers"])
    assert control["conversations_per_viewer"]["value"] == 0
    gain = results["difference"]["matches_per_viewer"]
    assert 0.9 < gain["low"] < gain["value"] < gain["high"]
    assert "Version 2 makes more matches" in matchdeck("experiment", "report", 1)


def test_an_experiment_warns_when_an_arm_is_missing_or_got_the_others_cards(matchdeck, world, db):
    matchdeck("experiment", "start", 2, "--share", 0.5)
    people = [world.person() for _ in range(100)]
    arms = registry.in_service(db).arm_of(np.array([person.id for person in people]))
    for row in np.flatnonzero(arms == 0):
        world.swipe(people[row], people[row - 1], arm=1)
    uneven, crossed = json.loads(matchdeck("experiment", "report", "--json"))["warnings"]
    assert "too far from its share" in uneven
    assert "100.0% of swipes" in crossed
