"""Ways of ordering decks. Each goes through the real builder; they differ in what they score."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace

import numpy as np
from scipy.special import expit

from features import catalog, eligibility
from features.people import People
from features.ragged import Array, Ragged
from models.decks.builder import shortlists
from models.decks.demand import allocate
from models.decks.options import DeckOptions
from models.scoring.rankers import Ranker

Policy = Callable[[People, People, Ranker, DeckOptions], Ragged]
"""From viewers, candidates, the trained ranker and the day's options, to each viewer's cards."""


def ours(viewers: People, candidates: People, ranker: Ranker, options: DeckOptions) -> Ragged:
    """What the `score` and `allocate` jobs do, for a market that is one tile."""
    return allocate(shortlists(viewers, candidates, ranker, options), options)


def match_probability(
    viewers: People, candidates: People, ranker: Ranker, options: DeckOptions
) -> Ragged:
    plain = replace(options, budget=0, congestion=0, jitter=0, reserved_every=0)
    return allocate(shortlists(viewers, candidates, ranker, plain), plain)


def like_probability(
    viewers: People, candidates: People, ranker: Ranker, options: DeckOptions
) -> Ragged:
    """The builder also asks for the chance of being liked back; this policy answers "certain"."""
    twins = copy(viewers.everyone)
    twins.everyone = twins

    def one_way(a: People, b: People) -> Array:
        return ranker(a, b) if a.everyone is twins else np.ones(len(a), np.float32)

    return match_probability(twins[viewers.rows], candidates, one_way, options)


def most_popular(viewers: People, candidates: People, _: Ranker, options: DeckOptions) -> Ragged:
    like_rate = catalog.FEATURES["candidate_like_rate"]
    return like_probability(
        viewers, candidates, lambda a, b: expit(like_rate.values(a, b)), options
    )


def nearest_first(viewers: People, candidates: People, _: Ranker, options: DeckOptions) -> Ragged:
    """People in one cell are equally near; the day's draws break the ties."""

    def nearness(a: People, b: People) -> Array:
        return 1 / (1 + eligibility.distance_km(a, b) + 1e-10 * options.draws(a, b))

    return like_probability(viewers, candidates, nearness, options)


POLICIES: dict[str, Policy] = {
    policy.__name__: policy
    for policy in (nearest_first, most_popular, like_probability, match_probability, ours)
}
