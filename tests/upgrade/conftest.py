import json
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from infra.schema.migrate import migrate
from infra.settings import Settings
from infra.store.postgres import connect
from infra.store.redis import connect_redis
from tests.support import release


@pytest.fixture(scope="session")
def new_release(servers, tmp_path_factory):
    """Makes an empty installation of the release, and gives its settings."""

    def make():
        name = f"released_{uuid.uuid4().hex}"
        with connect(servers) as db, connect_redis(servers) as redis:
            db.execute(f"CREATE DATABASE {name}")
            redis.flushall()
        url = urlsplit(servers.postgres_url)._replace(path=f"/{name}").geturl()
        home = tmp_path_factory.mktemp("released")
        settings = Settings(home=home, postgres_url=url, redis_url=servers.redis_url)
        release.matchdeck(settings, "migrate")
        return settings

    return make


@pytest.fixture(scope="session")
def upgraded(new_release, tmp_path_factory):
    """Has the release build an installation, and upgrades it. Gives its settings and the record."""

    def build(*jobs):
        settings = new_release()
        record = tmp_path_factory.mktemp("record") / "calls.json"
        release.python(settings, Path(__file__).with_name("use_the_release.py"), record, *jobs)
        with connect(settings) as db:
            migrate(db)
        return settings, json.loads(record.read_text())

    return build
