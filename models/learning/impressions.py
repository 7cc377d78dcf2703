"""Fitting first impressions: a ridge regression from people's profiles to what swipes taught."""

import numpy as np

from features import behaviour, traits
from features.behaviour import RANK
from features.impressions import Impressions, Terms, groups_of
from features.people import People
from features.ragged import Array
from models.learning.taste import CANDIDATE, VIEWER, Belief

AGE_BINS, INTEREST_BINS, TRAIT_BINS = 8, 128, 96  # at most
VECTOR_WEIGHT = 4.0  # an imported vector as a whole counts like this many interests
FEWEST_PEOPLE = 50  # in a group
PENALTIES = np.geomspace(1, 1e5, 11)
LEAST_GAIN = 0.01  # the share of the error that a fit must remove, or it is taken for luck


def fit(people: People) -> Impressions:
    """It learns only differences within a group: the model knows what gender itself tells."""
    terms = _terms(people)
    rows, (learned, certainty) = terms.of(people), _learned(people)
    # A record is shrunk toward zero by its doubt. Undone, it is a fair but noisier measurement.
    unexplained = learned / np.maximum(certainty, 1e-6)
    weights, fitted_people = {}, set()
    for groups in groups_of(people):
        for group in np.unique(groups):
            members = np.flatnonzero(groups == group)
            is_repeat = (members[0], len(members)) in fitted_people  # an app with one region
            if len(members) >= FEWEST_PEOPLE and not is_repeat:
                fitted_people.add((members[0], len(members)))
                found = _fit_group(rows[members], unexplained[members], certainty[members])
                unexplained[members] -= rows[members] @ found
                if found.any():
                    weights[group] = found
    stacked = np.array(list(weights.values()), np.float32).reshape(-1, rows.shape[1], 2 + 2 * RANK)
    return Impressions(terms, np.array(list(weights), np.int64), stacked)


def _learned(people: People) -> tuple[Array, Array]:
    """Eagerness, taste, appeal and style; and for each, the share of it that swipes have told."""
    states = behaviour.state(people)
    means, certainty = [], []
    for side in (VIEWER, CANDIDATE):
        belief, prior = Belief.of(states, side), Belief.of(np.zeros(1, states.dtype), side)
        means.append(belief.mean)
        certainty.append((1 - prior.precision / belief.precision).clip(0))
    return np.hstack(means), np.hstack(certainty)


def _fit_group(rows: Array, values: Array, certainty: Array) -> Array:
    """The last of the terms is a constant."""
    weights = np.zeros((rows.shape[1], values.shape[1]))
    for block in np.split(np.arange(values.shape[1]), [1, 1 + RANK, 2 + RANK]):
        known = np.flatnonzero(certainty[:, block[0]] > 0.01)
        if len(known) >= FEWEST_PEOPLE:
            trust = certainty[known, block[0]]
            terms, wanted = rows[known], values[known][:, block]
            centre, scale = np.average(terms, 0, trust), np.sqrt(trust)[:, None]
            wanted = wanted - np.average(wanted, 0, trust)
            weights[:, block] = _ridge((terms - centre) * scale, wanted * scale)
            weights[-1, block] = -centre[:-1] @ weights[:-1, block]
    return weights


def _ridge(terms: Array, wanted: Array) -> Array:
    """With the penalty that does best on people left out (generalised cross-validation)."""
    spread, axes = np.linalg.eigh((terms.T @ terms).astype(float))
    along, total = axes.T @ (terms.T @ wanted), np.square(wanted, dtype=float).sum()
    shrunk = spread.clip(0) + PENALTIES[:, None]
    left = total - ((shrunk + PENALTIES[:, None]) / shrunk**2) @ np.square(along).sum(axis=1)
    freedom = len(terms) - 1 - (spread / shrunk).sum(axis=1)
    errors = left / freedom**2
    if errors.min() >= (1 - LEAST_GAIN) * total / (len(terms) - 1) ** 2:
        return np.zeros_like(along)
    return axes @ (along / shrunk[errors.argmin()][:, None])


def _terms(people: People) -> Terms:
    held = people.traits.flatten()[0].astype(np.int64)
    attributes = np.unique(held >> traits.VALUE_BITS) << traits.VALUE_BITS  # no bin spans two
    lengths = people.vector.lengths
    width = int(np.bincount(lengths[lengths > 0], minlength=1).argmax())
    vectors = people.vector[lengths == width].padded(width).astype(float)
    return Terms(
        age_edges=_edges(people.age, AGE_BINS),
        interest_edges=_edges(people.interests.flatten()[0], INTEREST_BINS),
        trait_edges=np.union1d(_edges(held, TRAIT_BINS), attributes),
        vector_mean=vectors.mean(axis=0),
        vector_scale=np.sqrt(VECTOR_WEIGHT / (vectors.var(axis=0).sum() or 1)),
    )


def _edges(values: Array, bins: int) -> Array:
    """Of bins that are about equally full. A common value so begins one of its own."""
    return np.unique(np.sort(values)[:: len(values) // bins + 1])
