"""Spreading attention, so that likes turn into matches.

Ranking by the chance of a match sends everyone to the same few people, who cannot answer them
all. A candidate's *demand* is the matches that all decks together offer them, where a card at
rank k is looked at with chance 1/k. A card is worth its match chance, less the chance that the
like drowns in that demand. Demand and ranks depend on each other, so a few damped rounds
settle them. The rule needs calibrated probabilities.
"""

import numpy as np

from features.people import People
from features.ragged import Array, Ragged
from features.vocabulary import Source
from models.plan import Plan

ROUNDS = 4
STEP = 0.1  # larger steps swing demand from one crowd of candidates to another

# One entry of a shortlist. Shortlists are matrices of these, a row per viewer, padded with zeros.
CARD = np.dtype(
    [
        ("id", "<i8"),
        ("like", "<f4"),  # the chance that the viewer likes the candidate
        ("liked_back", "<f4"),  # 1 for an admirer
        ("weight", "<f4"),  # the candidate's boost, times the day's jitter
        ("demand", "<f4"),  # on the candidate, as best known so far
        ("source", "u1"),
    ]
)


def worth(like: Array, liked_back: Array, weight: Array, demand: Array, plan: Plan) -> Array:
    answered = liked_back / (liked_back + plan.congestion * demand + np.float32(1e-12))
    return like * liked_back * answered * weight


def known_demand(people: People) -> Array:
    """Someone with no figure gets the median of their gender here: zero would flood them."""
    demand = people.demand.copy()
    unknown = np.isnan(demand)
    for gender in np.unique(people.gender[unknown]):
        peers = people.gender == gender
        figures = demand[peers & ~unknown]
        demand[peers & unknown] = np.median(figures) if len(figures) else 0
    return demand


def arrange(shortlists: Array, plan: Plan) -> Array:
    """Decks from shortlists: best first, but for the reserved places."""
    like, liked_back = shortlists["like"], shortlists["liked_back"]
    value = worth(like, liked_back, shortlists["weight"], shortlists["demand"], plan)
    is_card = shortlists["id"] != 0
    order = np.argsort(np.where(is_card, -value, 1), axis=1, kind="stable")
    if len(places := plan.reserved_places):
        # The nth reserved card moves up to the nth reserved place, unless it is ahead already.
        reserved = np.take_along_axis(shortlists["source"] == Source.RESERVED, order, axis=1)
        nth = np.cumsum(reserved, axis=1) - 1
        rank = np.arange(order.shape[1])
        due = np.where(reserved, np.minimum(rank, places.take(nth, mode="clip")), rank)
        others_ahead = np.where(reserved, due - nth - 0.5, rank - nth - 1)
        order = np.take_along_axis(order, np.argsort(others_ahead, axis=1, kind="stable"), axis=1)
    return np.take_along_axis(shortlists, order[:, : plan.deck_size], axis=1)


def offers(decks: Array) -> Array:
    """What each card adds to its candidate's demand. An admirer has answered already."""
    attention = 1 / np.arange(1, decks.shape[1] + 1, dtype=np.float32)
    return decks["like"] * decks["liked_back"] * attention * (decks["source"] != Source.LIKER)


def next_demand(demand: Array, offered: Array) -> Array:
    return ((1 - STEP) * demand + STEP * offered).astype(np.float32)


def unpadded(decks: Array) -> Ragged:
    is_card = decks["id"] != 0
    return Ragged.from_lengths(decks[is_card], is_card.sum(axis=1))
