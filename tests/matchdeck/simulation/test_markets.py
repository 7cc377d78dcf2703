import numpy as np
import pytest

from matchdeck.simulation.compare import warmed_up
from matchdeck.simulation.policies import POLICIES, like_probability, match_probability, ours
from matchdeck.simulation.standard import StandardMarket
from models.decks.options import DeckOptions
from models.scoring.rankers import simple_order


def matches(policy, receivers, crowding, seed):
    market = StandardMarket.draw(receivers, crowding, seed)
    return market.expected_matches(market.rankings(policy, DeckOptions(seed)))


def test_the_standard_market_gives_the_published_check_values():
    assert matches(like_probability, 10, 0.8, seed=0) == pytest.approx(7.787131)
    assert matches(match_probability, 10, 0.8, seed=0) == pytest.approx(8.089932)


@pytest.mark.parametrize(
    ("receivers", "crowding", "published"),
    [(100, 0.5, 153.6), (200, 0.5, 332.9), (100, 0.8, 128.9)],
)
def test_the_allocator_beats_the_best_published_ranking(receivers, crowding, published):
    assert np.mean([matches(ours, receivers, crowding, seed) for seed in range(5)]) > published


def test_under_every_policy_nobody_decides_twice_and_matches_are_mutual_likes():
    market, _ = warmed_up(people=1200, seed=0)
    for policy in POLICIES.values():
        assert len(market.play_day(policy, simple_order)) > 100
    decisions = {(a, b): liked for a, b, liked, _ in market.swipes.tolist()}
    assert len(decisions) == len(market.swipes)
    mutual = sum(liked and decisions.get((b, a), False) for (a, b), liked in decisions.items())
    assert market.matches().sum() == mutual > 0
