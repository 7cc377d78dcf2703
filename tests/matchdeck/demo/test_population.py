"""The synthetic market against the published figures that it imitates."""

from datetime import UTC, datetime

import numpy as np
import pyarrow.compute as pc
import pytest

from features import geo
from features.age import age_on
from features.vocabulary import Gender
from infra.app.store import adopt
from infra.errors import MatchdeckError
from matchdeck.demo import history, places, population, seeding
from matchdeck.demo.app import APP_FILE
from matchdeck.demo.cast import cast
from matchdeck.demo.tastes import Tastes

NOW = datetime(2024, 2, 29, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def people():
    return population.generate(20_000, seed=7, place="Paris", now=NOW)


def suited(people, a, b):
    def accepts(viewer, other):
        return (
            (people.interested_in[viewer] & people.gender[other] > 0)
            & (people.age_min[viewer] <= people.age[other])
            & (people.age[other] <= people.age_max[viewer])
            & (people.distance_km(viewer, other) <= people.max_distance_km[viewer])
        )

    return accepts(a, b) & accepts(b, a)


def test_genders_orientations_and_ages(people):
    binary = people.gender != Gender.nonbinary
    gender, sought = people.gender[binary], people.interested_in[binary]
    assert np.mean(gender == Gender.man) == pytest.approx(0.6, abs=0.015)
    shares = [np.mean(sought == mask) for mask in (gender ^ 3, gender, 7)]
    assert shares == pytest.approx([0.86, 0.09, 0.05], abs=0.01)
    assert np.percentile(people.age, [25, 50, 75]).tolist() == [26, 30, 37]
    assert [age_on(NOW.date(), born) for born in people.birth_date.tolist()] == people.age.tolist()


def test_a_seed_gives_the_same_people():
    first, again, other = (population.generate(50, seed=s, now=NOW).table() for s in (1, 1, 2))
    assert first == again != other


def test_people_live_where_the_french_do_and_districts_count_once():
    cities = places.cities("FR")
    assert not [city for city in cities if city.name.startswith(("Paris ", "Lyon ", "Marseille "))]
    lat, lon = places.scatter(20_000, "FR", np.random.default_rng(0))
    near = np.mean([geo.distance_km(p, (43.6, 1.44)) < 30 for p in zip(lat, lon, strict=True)])
    around = sum(c.population for c in cities if geo.distance_km(c[2:4], (43.6, 1.44)) < 30)
    assert near == pytest.approx(around / sum(city.population for city in cities), rel=0.15)
    with pytest.raises(MatchdeckError, match="Unknown place"):
        places.cities("Nowhere at all")


@pytest.mark.parametrize(
    ("viewer", "candidate", "like_rate", "gini"),
    [(Gender.man, Gender.woman, 0.37, 0.38), (Gender.woman, Gender.man, 0.05, 0.54)],
)
def test_like_rates_and_the_gini_of_likes_received(people, viewer, candidate, like_rate, gini):
    viewers = np.flatnonzero(people.gender == viewer)[:800, None]
    candidates = np.flatnonzero(people.gender == candidate)[None, :3000]
    shown = suited(people, viewers, candidates)
    likes = Tastes(people, seed=7).like_probability(viewers, candidates) * shown
    assert likes.sum() / shown.sum() == pytest.approx(like_rate, rel=0.1)
    seen = shown.sum(axis=0) > 10
    received = np.sort(likes.sum(axis=0)[seen] / shown.sum(axis=0)[seen])
    weights = np.linspace(-1, 1, len(received))
    assert weights @ received / received.sum() == pytest.approx(gini, abs=0.025)


def test_history_is_between_suited_members_and_most_likes_are_answered():
    people = population.generate(2000, place="Lyon", now=NOW)
    swipes = history.generate(Tastes(people))
    a, b = (pc.index_in(swipes[end], people.subjects()).to_numpy() for end in ("swiper", "target"))
    at = swipes["swiped_at"].to_numpy()
    assert suited(people, a, b).all()
    assert ((people.created_at[a] <= at) & (people.created_at[b] <= at) & (at <= people.now)).all()
    assert len({*zip(a, b, strict=True)}) == len(swipes)
    liked = np.asarray(pc.not_equal(swipes["decision"], "pass"))
    answered = np.isin((b * 2000 + a)[liked], a * 2000 + b)
    assert 0.5 < answered.mean() < 0.9


@pytest.mark.parametrize("size", [300, 1500])
def test_nearly_everyone_in_a_small_demo_has_cards_left(size):
    people = seeding.population_of(seeding.Demo(size, NOW, loaded=False))
    swipes = seeding.history_of(Tastes(people))
    a, b = (pc.index_in(swipes[end], people.subjects()).to_numpy() for end in ("swiper", "target"))
    left = suited(people, np.arange(size)[:, None], np.arange(size)[None, :])
    np.fill_diagonal(left, False)
    left[a, b] = False
    assert left.any(axis=1).mean() > 0.95


def test_the_demo_fills_in_its_own_app_file(settings, db, world):
    demo = seeding.claim(db, settings, 300)
    file = adopt(db, settings.model_copy(update={"app": APP_FILE}))
    seeding.load(db, demo)
    answered = world.value(
        "SELECT array_agg(DISTINCT a) FROM profiles, jsonb_object_keys(attributes) a"
    )
    assert set(answered) == set(file.attributes)
    assert 10 < world.value("SELECT count(*) FROM profiles WHERE wanted_lanes > 0") < 60
    assert [person.is_free for person in cast(settings)] == [False] * 11 + [True]
