"""The deck benchmark's city: ordinary people, and viewers who are hard to serve."""

from typing import Any

from benchmarks.support.rows import skip_reconciling
from features import geo
from infra.settings import Settings
from infra.store.postgres import Connection
from matchdeck.demo import places, population, words
from matchdeck.demo.seeding import load_people
from tests.support.world import World

PER_GROUP = 10
ORDINARY = 3000
CENTRE = places.cities("Paris")[0]

# Straight men of 30, who seek women of 24 to 36 within 160 km of the centre, but for:
USUAL = {"age_min": 24, "age_max": 36, "max_distance_km": 160}
GROUPS: dict[str, dict[str, Any]] = {
    "160 km radius": {},
    "2 km radius": {"max_distance_km": 2},
    "50,000 swipes": {},
    "swiped all who suit": {"age_min": 26, "age_max": 30},
    "rare ages": {"birth_date": "1960-01-01", "age_min": 18, "age_max": 55},
    "rare interests": {"required_interests": list(words.INTERESTS[-3:])},
    "150 km from town": geo.snap(CENTRE.lat + 1.35, CENTRE.lon)._asdict(),
    "nobody suits": {"birth_date": "1930-01-01", "age_min": 18, "age_max": 99},
}

# Shuffled, because a person's swipes are spread over the table, as over the months.
SWIPES = """
    INSERT INTO swipes (swiper, target, decision, swiped_at, imported)
    SELECT swiper, target, CASE WHEN random() < 0.3 THEN 2 ELSE 1 END,
        now() - interval '1 day' - random() * interval '90 days', true
    FROM (
        SELECT swiper, target FROM heavy
        UNION ALL
        SELECT unnest(ARRAY[v.id, other]), unnest(ARRAY[other, v.id])
        FROM (SELECT id FROM profiles WHERE subject = ANY(%(ordinary)s)) v, LATERAL (
            SELECT (SELECT id FROM profiles WHERE id >= r ORDER BY id LIMIT 1) AS other
            FROM (SELECT random_id() + 0 * v.id AS r FROM generate_series(1, 200)) draws) others
    ) chosen
    WHERE swiper <> target ORDER BY random() ON CONFLICT DO NOTHING
"""
HEAVY = """
    CREATE TEMPORARY TABLE heavy AS
    SELECT v.id AS swiper, c.id AS target FROM profiles v, LATERAL (
        SELECT id FROM profiles c
        WHERE c.gender = 1 AND c.interested_in & 2 <> 0 AND 30 BETWEEN c.age_min AND c.age_max
            AND date_part('year', age(c.birth_date)) BETWEEN v.age_min AND v.age_max
        ORDER BY random()
        LIMIT CASE WHEN v.subject LIKE '50,000 swipes%' THEN 50000 END) c
    WHERE v.subject LIKE '%swipe%'
"""


def subjects(group: str) -> list[str]:
    if group == "ordinary":
        return [f"demo-{number}" for number in range(ORDINARY)]
    return [f"{group} {number}" for number in range(PER_GROUP)]


def populate(settings: Settings, db: Connection, people: int) -> None:
    load_people(db, population.generate(people, place=CENTRE.name))
    db.execute("ANALYZE profiles")
    world = World(settings, db)
    for group, changes in GROUPS.items():
        for subject in subjects(group):
            world.person("man", ["woman"], at=CENTRE.point, subject=subject, **USUAL | changes)
    db.execute(HEAVY)
    db.execute(SWIPES, {"ordinary": subjects("ordinary")})
    db.execute("CREATE INDEX textbook_search ON profiles (area, gender, birth_date) WHERE visible")
    db.execute("VACUUM ANALYZE")
    skip_reconciling(db)
