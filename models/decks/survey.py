"""A first look at a pool, through a sample of its viewers."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from features import hashing
from features.people import People
from features.ragged import Array
from models.decks.builder import blocks, by_id, within_budget
from models.decks.options import DeckOptions
from models.decks.pairs import eligible_pairs
from models.scoring.rankers import Ranker

SAMPLE = 48


@dataclass(frozen=True)
class Survey:
    demand: Array  # per candidate: where the rounds of allocation start from
    left_after: Counter[str]  # per filter, in order: the pairs that pass it, scaled to all viewers


def survey(
    viewers: People, candidates: People, ranker: Ranker, options: DeckOptions, audience: int
) -> Survey:
    """Estimate the demand on each candidate if `audience` such viewers ranked at random."""
    sample = viewers[np.argsort(hashing.mix(viewers.id, options.seed))[:SAMPLE]]
    pool, everyone = by_id(candidates), len(candidates.everyone)
    chances, sightings, attention = np.zeros((3, everyone))
    left_after = Counter[str]()
    for rows in blocks(sample):
        pairs = within_budget(eligible_pairs(sample[rows], pool, left_after), options)
        match = np.multiply(*pairs.chances(ranker))
        sizes = np.diff(pairs.bounds)
        looks = np.log(np.minimum(sizes, options.deck_size) + 0.5) + np.euler_gamma  # 1 + 1/2 + ...
        share = np.repeat(looks / np.maximum(sizes, 1), sizes)
        chances += np.bincount(pairs.candidates.rows, match, everyone)
        sightings += np.bincount(pairs.candidates.rows, minlength=everyone)
        attention += np.bincount(pairs.candidates.rows, share, everyone)

    demand = np.zeros(len(candidates), np.float32)
    for gender in np.unique(candidates.gender):
        is_peer = candidates.gender == gender
        rows = candidates.rows[is_peer]
        usual = chances[rows].sum() / max(sightings[rows].sum(), 1)
        chance = (chances[rows] + usual) / (sightings[rows] + 1)  # a few sightings prove little
        demand[is_peer] = chance * attention[rows].mean() * audience / len(sample)
    scale = len(viewers) / len(sample)
    return Survey(demand, Counter({name: round(n * scale) for name, n in left_after.items()}))
