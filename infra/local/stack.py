"""Starting and stopping whichever stores the settings leave to us."""

from infra.errors import MatchdeckError
from infra.local.postgres import Postgres
from infra.local.redis import Redis
from infra.local.server import Server
from infra.schema.migrate import migrate, pending
from infra.settings import Settings
from infra.store.fitness import check_postgres
from infra.store.postgres import connect


def embedded(settings: Settings) -> dict[str, Server]:
    """The servers that stand in for URLs that are not set, by the name of that setting."""
    servers = {"postgres_url": Postgres(settings.home), "redis_url": Redis(settings.home)}
    return {name: server for name, server in servers.items() if not getattr(settings, name)}


def start(settings: Settings) -> Settings:
    """Start the embedded servers, and return settings that hold a URL for each store."""
    servers = embedded(settings)
    for server in servers.values():
        server.start()
    return settings.model_copy(update={name: server.url for name, server in servers.items()})


def up(settings: Settings) -> Settings:
    """`start`, with a schema that is ready for use. Someone's own Postgres is never migrated."""
    running = start(settings)
    with connect(running) as db:
        check_postgres(db)
        if pending(db):
            if settings.postgres_url:
                raise MatchdeckError("The database's schema is behind. Run `matchdeck migrate`.")
            migrate(db)
    return running


def down(settings: Settings) -> None:
    """Stop this home's embedded servers. Their data stays."""
    try:
        Redis(settings.home).stop()
    finally:
        Postgres(settings.home).stop()
