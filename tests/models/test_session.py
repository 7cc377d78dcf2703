import numpy as np
import pytest

from features import behaviour
from features.vocabulary import DAY
from models.learning import session
from tests.support.crowd import NOW, crowd

COUNT = 400


@pytest.fixture(scope="module")
def known():
    """Candidates whose styles are well known, and whether one viewer likes each."""
    random, states = np.random.default_rng(0), np.zeros(COUNT, behaviour.STATE)
    states["style"][:, :3] = random.normal(0, 1, (COUNT, 3))
    states["style_evidence"] = states["appeal_evidence"] = 50
    log_odds = states["style"][:, :3] @ [1, -1, 0] - 1
    return crowd(COUNT, behaviour=behaviour.encode(states)), log_odds > random.logistic(size=COUNT)


def after(viewer, known, rows, at=NOW):
    candidates, liked = known
    times = np.broadcast_to(at, len(liked[rows]))
    return crowd(1, behaviour=[session.refreshed(viewer, candidates[rows], liked[rows], times)])


def test_fifty_swipes_show_a_newcomers_taste_and_eagerness(known):
    viewer = after(crowd(1), known, slice(50))
    learned = behaviour.taste(viewer)[0, :3]
    assert learned @ [1, -1, 0] / np.linalg.norm(learned) / 2**0.5 > 0.9
    assert -1.6 < behaviour.eagerness(viewer)[0] < -0.4


def test_no_swipe_counts_twice_when_the_record_holds_a_part_of_the_day(known):
    in_two_goes = after(after(crowd(1), known, slice(20)), known, slice(50))
    at_once = after(crowd(1), known, slice(50))
    assert behaviour.state(in_two_goes) == behaviour.state(at_once)
    assert behaviour.state(after(at_once, known, slice(50))) == behaviour.state(at_once)


def test_a_long_history_is_kept_and_only_later_days_are_added(known):
    veteran = after(crowd(1), known, slice(300), at=NOW - DAY)
    times = np.repeat([NOW - DAY, NOW], [190, 10])
    assert session.has_news(behaviour.state(veteran), times)
    assert not session.has_news(behaviour.state(veteran), times[:190])
    later = after(veteran, known, slice(110, 310), at=times)
    assert behaviour.state(later)["swipes_given"] == 310
    assert behaviour.taste(later) == pytest.approx(behaviour.taste(veteran), abs=0.2)
