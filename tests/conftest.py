"""One real Postgres and Redis for the run; a database cloned from a template for each test."""

import os
import shutil
import uuid
from contextlib import ExitStack
from urllib.parse import urlsplit

import hypothesis
import pytest

from infra.local import stack
from infra.schema.migrate import migrate
from infra.settings import Settings
from infra.store.postgres import connect
from infra.store.redis import connect_redis
from tests.support.api import serve
from tests.support.stage import Stage
from tests.support.world import World

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith(("MATCHDECK_", "MLFLOW_"))]:
    del os.environ[name]  # the tests must never reach a developer's own stores


def in_database(settings, name):
    url = urlsplit(settings.postgres_url)._replace(path=f"/{name}").geturl()
    return settings.model_copy(update={"postgres_url": url})


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """Shared by every test: one that kills a server starts a stack of its own."""
    idle = Settings(home=tmp_path_factory.mktemp("stack"))
    try:
        running = stack.start(idle)
        with connect(running) as db:
            db.execute("CREATE DATABASE migrated")
        with connect(in_database(running, "migrated")) as db:
            migrate(db)
        yield running
    finally:
        stack.down(idle)


@pytest.fixture(scope="session")
def new_installation(servers, tmp_path_factory):
    """Makes settings with an empty database and home, for fixtures of any scope."""

    def make(**overrides):
        name = f"test_{uuid.uuid4().hex}"
        with connect(servers) as db:
            db.execute(f"CREATE DATABASE {name} TEMPLATE migrated")
        urls = in_database(servers, name).model_dump(include={"postgres_url", "redis_url"})
        return Settings(**{"home": tmp_path_factory.mktemp("home"), **urls, **overrides})

    return make


@pytest.fixture
def settings(request, servers, new_installation):
    """An empty installation. Change it with `@pytest.mark.settings(deck_size=5)`."""
    marks = reversed(list(request.node.iter_markers("settings")))
    settings = new_installation(**{key: value for m in marks for key, value in m.kwargs.items()})
    with connect_redis(servers) as redis:
        redis.flushall()
    yield settings
    with connect(servers) as db:
        db.execute(f"DROP DATABASE {urlsplit(settings.postgres_url).path[1:]} WITH (FORCE)")


@pytest.fixture
def db(settings):
    with connect(settings) as db:
        yield db


@pytest.fixture
def redis(settings):
    with connect_redis(settings) as redis:
        yield redis


@pytest.fixture
def world(settings, db):
    return World(settings, db)


@pytest.fixture
def admin(world):
    return world.admin_headers()


@pytest.fixture
def stage(settings, world):
    with ExitStack() as stack:
        yield Stage(settings, world, stack)


@pytest.fixture
def api(settings):
    """An HTTP client for a real server with its worker. Paths are relative to /api/v1."""
    with serve(settings) as client:
        yield client


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """The session that `run_jobs` then uses for every installation.

    It starts as for little data, but plans as for much. The demo's tests cover the other way.
    """
    from spark_jobs.core.session import LOCAL, spark_session

    session = spark_session(Settings(home=tmp_path_factory.mktemp("spark")), little_data=True)
    session.conf.set("spark.sql.adaptive.enabled", "true")
    session.conf.set("spark.sql.shuffle.partitions", LOCAL["spark.sql.shuffle.partitions"])
    yield session
    session.stop()


@pytest.fixture
def lake(spark, settings):
    from spark_jobs.core.lake import Lake

    return Lake(spark, settings)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=30_000)
    quiet = "--disable-gpu", "--disable-quic", "--disable-background-networking"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def tabs(browser):
    """A browser window. A script error, or a request to another machine, fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on(
            "request",
            lambda r: r.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(r.url),
        )
        yield context
    assert not faults
