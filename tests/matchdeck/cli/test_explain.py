import json
import math

import pytest
from typer.testing import CliRunner

from infra.errors import MatchdeckError
from matchdeck.cli import explain as command
from models import registry
from serving.decks.sql import RULES
from tests.support.crowd import random_model
from tests.support.decks import load


@pytest.fixture
def explain(settings, monkeypatch):
    monkeypatch.setattr(command, "ready_settings", lambda: settings)

    def run(*arguments):
        words = [getattr(argument, "subject", argument) for argument in arguments]
        return CliRunner().invoke(command.app, words, catch_exceptions=False).stdout

    return run


def test_each_filter_is_named_with_its_facts(explain, world):
    viewer = world.person(seeks=["woman"], age_min=25, age_max=30, max_distance_km=160)
    blocker, swiped = world.person(), world.person()
    world.db.execute("SELECT block(%s, %s)", [blocker.id, viewer.id])
    world.swipe(viewer, swiped)
    matched = world.person()
    low, high = sorted([viewer.id, matched.id])
    world.insert("pairs", {"low": low, "high": high, "state": "closed"}, "low")  # as if imported
    removed = {
        "visible": (world.person(paused=True), "the candidate is paused"),
        "gender": (world.person("man"), "the candidate is man"),
        "age": (world.person(age=31), "seeks 25 to 30; the candidate is 31"),
        "distance": (world.person(at=(52.52, 13.405)), "they are 87"),  # Berlin
        "interests": (world.person(required_interests=["go"]), "requires ['go']"),
        "blocked": (blocker, "blocked"),
        "matched": (matched, "matched"),
        "swiped": (swiped, "swiped"),
    }
    assert {*removed, "attributes"} == {*RULES, "swiped"}  # test_filters.py has that one
    for rule, (candidate, fact) in removed.items():
        (line,) = explain(viewer, candidate).splitlines()
        assert line.startswith(f"Removed by the {rule} filter")
        assert fact in line


def test_the_drivers_add_up_to_the_score(explain, world, db, redis, settings):
    viewer, first, other = world.person(), world.person(), world.person(age=34, at=(48.9, 2.5))
    assert "by the simple order" in explain(viewer, other)
    registry.promote(db, registry.add(db, random_model().encode(), {}))
    load(redis, settings, viewer, [first, other])
    world.swipe(other, viewer)
    score = json.loads(explain(viewer, other, "--json"))["score"]
    log_odds = score["base"] + sum(driver["effect"] for driver in score["drivers"])
    assert score["like"] == pytest.approx(1 / (1 + math.exp(-log_odds)), abs=1e-5)
    assert (score["liked_back"], score["place"], score["model_version"]) == (1, 2, 1)
    assert score["drivers"][0]["feature"] in explain(viewer, other)


def test_an_unknown_subject_is_one_line(explain, world):
    with pytest.raises(MatchdeckError, match="Nobody has the subject 'ghost'"):
        explain(world.person(), "ghost")
