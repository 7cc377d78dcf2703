"""Why one person is, or is not, in another's deck. It is for operators: it shows preferences."""

import time
from typing import Any

import numpy as np

from features import catalog, eligibility, impressions
from features.people import People
from features.vocabulary import DAY, Gender, Source
from infra.errors import MatchdeckError
from infra.store import arrays
from models.scoring.rankers import BoosterRanker, Ranker
from serving.core.services import Services
from serving.decks import search
from serving.decks.cache import DeckCache
from serving.decks.rankers import Rankers
from serving.decks.sql import SQL, for_viewer


async def explain(services: Services, viewer_subject: str, subject: str) -> dict[str, Any]:
    """`removed_by` has the facts behind each rule that failed. If none did, there is a `score`."""
    viewer, candidate = [await _profile(services, name) for name in (viewer_subject, subject)]
    ids = arrays.literal([candidate.id])
    (verdicts,) = await services.fetch(SQL["verdicts"], ids=ids, **for_viewer(viewer.id))
    swiped = (await services.swipes.glance(viewer.id, [candidate.id])).decided
    passed = verdicts._asdict() | {"swiped": not swiped}
    facts = _facts(viewer, candidate, verdicts)
    if removed_by := {rule: facts[rule] for rule in facts if not passed[rule]}:
        return {"removed_by": removed_by, "score": None}
    answers = await services.swipes.standing([(candidate.id, viewer.id)])
    admires = any(answer.is_like for answer in answers.values())
    score = await _score(services, viewer.id, candidate.id, admires)
    return {"removed_by": {}, "score": score | await _place(services, viewer, candidate.id)}


async def _profile(services: Services, subject: str) -> Any:
    if profile := await services.fetch_one(SQL["by_subject"], subject=subject):
        return profile
    raise MatchdeckError(f"Nobody has the subject {subject!r}. Give the id from their token.")


def _facts(viewer: Any, candidate: Any, verdicts: Any) -> dict[str, str]:
    """A sentence per rule of serving/decks/eligibility.sql, and one for the swipe store."""

    def both(say: Any) -> str:
        return f"the viewer {say(viewer)}; the candidate {say(candidate)}"

    def genders(mask: int) -> str:
        return ", ".join(str(gender.name) for gender in Gender(mask))

    return {
        "visible": "they are the same person"
        if viewer.id == candidate.id
        else both(lambda p: f"is {'paused' if p.paused and p.status == 'active' else p.status}"),
        "gender": both(lambda p: f"is {genders(p.gender)} and seeks {genders(p.interested_in)}"),
        "age": both(lambda p: f"is {p.age} and seeks {p.age_min} to {p.age_max}"),
        "distance": f"they are {verdicts.km:.1f} km apart; "
        + both(lambda p: f"allows {p.max_distance_km} km"),
        "interests": both(lambda p: f"has {p.interests} and requires {p.required_interests}"),
        "attributes": both(lambda p: f"has {p.filterable} and wants {p.active_filters}"),
        "blocked": "one has blocked the other",
        "swiped": "the viewer has swiped the candidate already",
        "matched": "the two have matched already",
    }


async def _score(services: Services, viewer: int, other: int, admires: bool) -> dict[str, Any]:
    rankers = services.shared(Rankers)
    await rankers.load()
    assignment = rankers.assign(viewer)
    people = await search.describe(services, viewer, time.time(), [], [other])
    impressions.give(people, rankers.impressions)
    person, candidate = people[people.id == viewer], people[people.id == other]
    demand = float(candidate.demand[0])
    return {
        "model_version": assignment.model_version,
        "arm": assignment.arm,
        "like": float(assignment.ranker(person, candidate)[0]),
        "liked_back": 1.0 if admires else float(assignment.ranker(candidate, person)[0]),
        "likes_the_viewer": admires,
        "boost": float(candidate.boost[0]),
        "demand": None if np.isnan(demand) else demand,
        **_drivers(assignment.ranker, person, candidate),
    }


def _drivers(ranker: Ranker, viewer: People, candidate: People) -> dict[str, Any]:
    """With a model, `base` and the effects add up to the log-odds of `like`."""
    if not isinstance(ranker, BoosterRanker):
        inputs = {
            "distance_km": eligibility.distance_km(viewer, candidate),
            "age_gap": candidate.age.astype(int) - viewer.age,
            "candidate_days_idle": (candidate.now - candidate.last_active_at) / DAY,
            "candidate_photo_count": candidate.photo_count,
            "candidate_bio_length": candidate.bio_length,
        }
        return {"base": None, "drivers": [_driver(n, v[0], None) for n, v in inputs.items()]}
    model = ranker.model
    values = catalog.matrix(model.features, viewer, candidate)
    shares = np.asarray(model.booster.predict(values, pred_contrib=True, num_threads=1))
    *effects, base = (model.slope * shares[0]).tolist()
    drivers = list(map(_driver, model.features, values[0], effects))
    drivers.sort(key=lambda driver: -abs(driver["effect"]))
    return {"base": base + model.intercept, "drivers": drivers}


def _driver(feature: str, value: float, effect: float | None) -> dict[str, Any]:
    return {
        "feature": feature,
        "value": None if np.isnan(value) else float(value),
        "effect": effect,
    }


async def _place(services: Services, viewer: Any, candidate: int) -> dict[str, Any]:
    deck = await services.shared(DeckCache).peek(viewer.id)
    cards = deck.by_card() if deck and deck.profile_version == viewer.version else {}
    if candidate not in cards:
        return {"place": None, "source": None}
    source = Source(cards[candidate]).name.lower()
    return {"place": list(cards).index(candidate) + 1, "source": source}
