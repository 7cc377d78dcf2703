import json

import pytest

from features.vocabulary import Decision
from infra.settings import Settings
from matchdeck.status import contents
from matchdeck.status.health import without_password
from models import registry
from tests.support.commands import failure, run


def test_it_reports_counts_the_model_and_each_jobs_last_run(world, db, settings):
    a, b, c = (world.person() for _ in range(3))
    world.match(a, b)
    world.swipe(a, c, Decision.UNDONE)
    registry.promote(db, registry.add(db, "", {}))
    db.execute(
        """INSERT INTO job_runs (job, state, as_of, started_at, finished_at, counts, inputs) VALUES
        ('load', 'failed', now(), now(), now(), '{}', '{}'),
        ('load', 'succeeded', now(), now() - interval '2 s', now(), '{"decks": 3}', '{"decks": 7}')
        """
    )
    found = json.loads(run(settings, "status", "--json").stdout)
    assert found["counts"] == {"profiles": 3, "swipes": 2, "matches": 1, "messages": 0}
    assert (found["healthy"], found["estimated"], found["model"]["version"]) == (True, [], 1)
    assert [(job["state"], job["seconds"]) for job in found["runs"]] == [("succeeded", 2)]
    assert ":***@" in found["postgres_url"]
    assert ":***@" in found["redis_url"]

    text = run(settings, "status").stdout
    assert all(part in text for part in ("version 1", "after 2.0 s", "decks 3", "read decks v7"))


def test_it_starts_nothing_and_creates_nothing(tmp_path):
    done = run(Settings(home=tmp_path / "home"), "status", "--json")
    assert "matchdeck up" in failure(done)
    assert json.loads(done.stdout)["healthy"] is False
    assert not (tmp_path / "home").exists()


def test_json_holds_the_embedded_stacks_passwords(servers):
    found = json.loads(run(Settings(home=servers.home), "status", "--json").stdout)
    assert (found["postgres_url"], found["redis_url"]) == (servers.postgres_url, servers.redis_url)


def test_a_large_table_is_estimated_as_it_grows_and_marked(settings, db):
    swipes = """INSERT INTO swipes (swiper, target, decision)
        SELECT n, %s, mod(n, 4) FROM generate_series(1, 40000) n"""
    with db.transaction():  # or autovacuum could take its own sample half-way
        db.execute(swipes, [1])
        db.execute("ANALYZE swipes")
        db.execute(swipes, [2])
    found = contents.contents(db, settings)
    assert found["estimated"] == ["swipes"]
    assert found["counts"]["swipes"] == pytest.approx(60_000, rel=0.05)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@db.example/app",
        "postgresql://me:a@b/hunter2#?@db.example:5432/app",
        "postgresql://db.example:5432/app?sslmode=require&password=hunter2",
        "postgresql://db.example/app?sslpassword=a@hunter2",
        r"host=db.example password='a \' hunter2' user=me",
        "password = hunter2 host=db.example",
        "rediss://:hunter2@db.example:6379/0",
    ],
)
def test_no_form_of_url_gives_its_password_away(url):
    assert "hunter2" not in without_password(url)
    assert "db.example" in without_password(url)
