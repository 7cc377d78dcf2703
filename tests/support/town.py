"""A synthetic population with a swipe history, and the decks that the batch gave it."""

from infra.store import keys
from infra.store.decks import Deck
from infra.store.redis import connect_redis
from matchdeck.demo import history, population
from matchdeck.demo.seeding import load_people
from matchdeck.demo.tastes import Tastes
from matchdeck.importing.swipes import import_swipes


def populate(db, count=1000, place="Paris", swipes_each=30, days=10):
    people = population.generate(count, place=place)
    load_people(db, people)
    import_swipes(db, history.generate(Tastes(people), per_person=swipes_each, days=days))


def loaded_decks(settings):
    """Every deck in Redis, by viewer, as the bytes that are stored."""
    with connect_redis(settings) as redis:
        names = redis.scan_iter(keys.deck("*"), count=1000)
        return {int(name.strip(b"deck:{}")): redis.get(name) for name in names}


def cards_of(settings):
    return {
        viewer: Deck.decode(value).cards.tolist()
        for viewer, value in loaded_decks(settings).items()
    }


def running_job(db):
    row = db.execute("SELECT job FROM job_runs WHERE state = 'running' ORDER BY id DESC").fetchone()
    return row and row[0]
