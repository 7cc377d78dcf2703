"""Every feature that a model can use. Each is one NumPy function, for training and serving.

A viewer or candidate feature is worked out once per person, so it costs a pair nothing. A pair
feature runs billions of times: keep it in float32, with its per-person work under `@per_person`.
NaN means unknown. A stored model asks for features by name, so never change what a name means.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from features import attribute_features, eligibility, interests, vectors
from features.behaviour import appeal, eagerness, state, style, taste
from features.people import People, mutual, per_person
from features.plugins import Plugin
from features.ragged import Array
from features.vocabulary import DAY, Gender

Kind = Literal["viewer", "candidate", "pair"]
Compute = Callable[..., Array]  # of one People; for a pair feature, of viewers and candidates


@dataclass(frozen=True)
class Feature:
    kind: Kind
    compute: Compute
    trend: int = 0  # 1 if more of it can only make a like likelier, -1 if only less likely

    def values(self, viewers: People, candidates: People) -> Array:
        """One value per pair. Models see it as a float32."""
        if self.kind == "pair":
            return self.compute(viewers, candidates)
        return (viewers if self.kind == "viewer" else candidates).derived(self.compute)


FEATURES: dict[str, Feature] = {}


def feature(kind: Kind, trend: int = 0) -> Callable[[Compute], Compute]:
    """Declare a feature under its function's name."""

    def declare(compute: Compute) -> Compute:
        name = compute.__name__
        if name in FEATURES:
            owner = FEATURES[name].compute.__module__
            raise ValueError(f"{owner} already declares a feature named {name}")
        FEATURES[name] = Feature(kind, compute, trend)
        return compute

    if kind not in get_args(Kind) or trend not in (-1, 0, 1):
        raise ValueError("a feature's kind is viewer, candidate or pair, and its trend -1, 0 or 1")
    return declare


class MissingFeatureError(ValueError):
    """Neither the catalog nor a plugin declares it."""


def get(name: str) -> Feature:
    if name in FEATURES:
        return FEATURES[name]
    if found := attribute_features.named(name):
        return Feature(*found)
    raise MissingFeatureError(f"the catalog and the plugins have no feature {name}")


def plugins_of(names: Iterable[str]) -> set[Plugin]:
    """The modules that another process must import to have these features."""
    return {Plugin(FEATURES[name].compute.__module__) for name in names if name in FEATURES}


def matrix(names: tuple[str, ...], viewers: People, candidates: People) -> Array:
    """A row per pair and a column per name."""
    columns = np.empty((len(names), len(viewers)), np.float32)
    for column, name in zip(columns, names, strict=True):
        column[:] = get(name).values(viewers, candidates)
    return columns.T


@feature("viewer")
def viewer_age(people: People) -> Array:
    return people.age


@feature("viewer")
def viewer_gender(people: People) -> Array:
    return _gender_scale(people)


@feature("viewer")
def viewer_tenure(people: People) -> Array:
    return np.log1p(tenure_days(people))


@feature("viewer")
def viewer_swipes(people: People) -> Array:
    return np.log1p(state(people)["swipes_given"])


@feature("viewer", trend=1)
def viewer_like_rate(people: People) -> Array:
    return _smoothed_log_odds(people, "given")


@feature("viewer", trend=1)
def viewer_eagerness(people: People) -> Array:
    return eagerness(people)


@feature("viewer")
def viewer_appeal(people: People) -> Array:
    return appeal(people)


@feature("candidate")
def candidate_age(people: People) -> Array:
    return people.age


@feature("candidate")
def candidate_gender(people: People) -> Array:
    return _gender_scale(people)


@feature("candidate")
def candidate_tenure(people: People) -> Array:
    return np.log1p(tenure_days(people))


@feature("candidate")
def candidate_idleness(people: People) -> Array:
    """Below two days, it would tell when the last snapshot was taken and little else."""
    return np.log(np.maximum((people.now - people.last_active_at) // DAY, 1))


@feature("candidate", trend=1)
def candidate_completeness(people: People) -> Array:
    photos = np.minimum(people.photo_count, 4) / 4
    bio = np.sqrt(np.minimum(people.bio_length, 200) / 200)
    return (photos + bio + (people.interests.lengths > 0)) / 3


@feature("candidate")
def candidate_swipes(people: People) -> Array:
    return np.log1p(state(people)["swipes_received"])


@feature("candidate", trend=1)
def candidate_like_rate(people: People) -> Array:
    return _smoothed_log_odds(people, "received")


@feature("candidate", trend=1)
def candidate_appeal(people: People) -> Array:
    return appeal(people)


@feature("candidate")
def candidate_eagerness(people: People) -> Array:
    return eagerness(people)


@feature("pair", trend=-1)
def distance_km(viewers: People, candidates: People) -> Array:
    return eligibility.distance_km(viewers, candidates)


@feature("pair")
def age_gap(viewers: People, candidates: People) -> Array:
    """Years by which the candidate is older."""
    return _years(candidates) - _years(viewers)


@feature("pair")
@mutual
def years_apart(viewers: People, candidates: People) -> Array:
    return np.abs(age_gap(viewers, candidates))


@feature("pair", trend=1)
def shared_interests(viewers: People, candidates: People) -> Array:
    """Counted in 128 hashed bits, so two different interests pass for one now and then."""
    return interests.in_common(viewers, candidates)


@feature("pair", trend=1)
def taste_match(viewers: People, candidates: People) -> Array:
    return np.einsum("...k,...k->...", taste(viewers), style(candidates))


@feature("pair")
def vector_likeness(viewers: People, candidates: People) -> Array:
    return vectors.cosine(viewers, candidates)


def tenure_days(people: People) -> Array:
    """Unknown for a swipe that is older than the account, as when an import gave no date."""
    days = (people.now - people.created_at) // DAY
    return np.where(days < 0, np.nan, days)


def _gender_scale(people: People) -> Array:
    """Non-binary lies between, so that a model with few such swipes gives them the middle."""
    return (people.gender == Gender.man).astype(np.float32) - (people.gender == Gender.woman)


def _smoothed_log_odds(people: People, side: str) -> Array:
    likes, swipes = state(people)[f"likes_{side}"], state(people)[f"swipes_{side}"]
    return np.log((likes + 1) / (swipes - likes + 1))


_years = per_person(lambda people: people.age.astype(np.float32))
