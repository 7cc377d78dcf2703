"""A pytest plugin: with `-p tests.support.oldest`, tests run on the oldest stores allowed."""

from infra.local.postgres import Postgres
from infra.local.redis import Redis
from infra.store.fitness import OLDEST_POSTGRES, OLDEST_REDIS


def pytest_configure():
    Postgres.packages = (f"postgresql {OLDEST_POSTGRES}.*",)
    Redis.packages = (f"redis-server {OLDEST_REDIS}.0.*",)
