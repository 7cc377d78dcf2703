"""The deck pipeline, from Postgres to Redis."""

import math
import random
from datetime import UTC, datetime, timedelta

import h3.api.basic_int as h3
import pytest

from features.geo import EARTH_RADIUS_KM
from features.vocabulary import Decision, Gender, Source
from infra.errors import MatchdeckError
from infra.store import keys
from infra.store.decks import Deck
from models import registry
from spark_jobs.core.job import Options
from spark_jobs.core.runner import run_jobs
from tests.support.crowd import random_model
from tests.support.globe import AWKWARD_PLACES, travel


def random_person(world, place, rng):
    age, interests = rng.randint(20, 45), ["jazz", "chess", "yoga"]
    traits = {
        "gender": rng.choice(list(Gender.__members__)),
        "seeks": rng.sample(list(Gender.__members__), rng.randint(1, 3)),
        "age": age,
        "age_min": max(18, age - rng.randint(0, 25)),
        "age_max": age + rng.randint(0, 25),
        "max_distance_km": rng.choice([2, 30, 80, 160, 160]),
        "interests": rng.sample(interests, rng.randint(0, 3)),
        "required_interests": rng.sample(interests, rng.choice([0, 0, 0, 0, 1, 2])),
        "paused": rng.random() < 0.05,
        "at": travel(place, rng.uniform(0, 110), rng.uniform(0, math.tau)),
    }
    return world.person(**traits), traits


def accepts(a, b):
    centres = (h3.cell_to_latlng(h3.latlng_to_cell(*side["at"], 7)) for side in (a, b))
    return (
        not b["paused"]
        and b["gender"] in a["seeks"]
        and a["age_min"] <= b["age"] <= a["age_max"]
        and set(a["required_interests"]) <= set(b["interests"])
        and h3.great_circle_distance(*centres, "rads") * EARTH_RADIUS_KM <= a["max_distance_km"]
    )


def stored(redis, person):
    value = redis.get(keys.deck(person.id))
    return Deck.decode(value) if value else None


@pytest.mark.settings(tile_pairs=12_000)
def test_decks_hold_exactly_whom_brute_force_allows(settings, db, redis, world, spark):
    rng = random.Random(1)
    towns = [dict(random_person(world, place, rng) for _ in range(90)) for place in AWKWARD_PLACES]
    hidden, admirers = set(), set()
    for town in towns:
        for a, b in {tuple(rng.sample(list(town), 2)) for _ in range(400)}:
            decision = rng.choice([Decision.LIKE, Decision.PASS, None])
            if decision is None:
                db.execute("SELECT block(%s, %s)", [a.id, b.id])
                hidden |= {(a, b), (b, a)}
            else:
                world.swipe(a, b, decision)
                hidden.add((a, b))
                admirers |= {(b.id, a.id)} if decision == Decision.LIKE else set()
    away = datetime.now(UTC) - timedelta(days=60)
    dormant = next(person for person, traits in towns[0].items() if not traits["paused"])
    db.execute("UPDATE profiles SET last_active_at = %s WHERE id = %s", [away, dormant.id])
    version = registry.add(db, random_model().encode(), {})
    registry.promote(db, version)

    counts = run_jobs(settings, ["decks"])

    assert counts["pools"]["tiles"] > len(AWKWARD_PLACES)
    assert counts["score"]["dropped"]["distance"] > 0
    assert stored(redis, dormant) is None
    cards = 0
    for town in towns:
        for a in town.keys() - {dormant}:
            allowed = {
                b.id
                for b in town
                if a != b
                and accepts(town[a], town[b])
                and accepts(town[b], town[a])
                and (a, b) not in hidden
            }
            deck = stored(redis, a)
            assert sorted(deck.cards if deck else []) == sorted(allowed)
            if deck:
                assert deck.model_version == version
                likers = set(deck.cards[deck.sources == Source.LIKER])
                assert likers == {b for b in allowed if (a.id, b) in admirers}
            cards += len(allowed)
    assert cards > 1000

    # A run that looks wrong is refused, and leaves the served decks alone.
    served = {key: redis.get(key) for key in redis.scan_iter("deck:*")}
    db.execute("UPDATE job_runs SET counts = counts || '{\"decks\": 5000}' WHERE job = 'load'")
    redis.delete(next(iter(served)))
    with pytest.raises(MatchdeckError, match="decks fell from 5000"):
        run_jobs(settings, ["load"])
    assert len(redis.keys("deck:*")) == len(served) - 1
    assert "decks fell" in world.value("SELECT error FROM job_runs ORDER BY id DESC LIMIT 1")

    # Running again gives the same decks under the same keys, each of which expires.
    run_jobs(settings, ["pools", "score", "allocate", "load"], Options(force=True))
    assert {key: redis.get(key) for key in redis.scan_iter("deck:*")} == served
    assert all(redis.ttl(key) > 0 for key in served)

    # Without congestion, demand is not worked out, and live builds are left with no old figures.
    assert world.value("SELECT count(demand) FROM person_features") > 100
    run_jobs(settings.model_copy(update={"congestion": 0}), ["allocate"])
    run_jobs(settings, ["load"])
    assert world.value("SELECT count(demand) FROM person_features") == 0
    assert set(redis.scan_iter("deck:*")) == served.keys()


def test_an_empty_installation_runs_and_stages_name_their_order(settings, spark):
    with pytest.raises(MatchdeckError, match="run pools"):
        run_jobs(settings, ["score"])
    assert run_jobs(settings, ["decks"])["load"]["loaded"] == 0
