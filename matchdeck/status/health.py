"""Whether each store is fit for use, and where it is."""

import re
from typing import Any

from infra.errors import MatchdeckError
from infra.local import stack
from infra.schema.migrate import pending
from infra.settings import Settings
from infra.store.fitness import check_postgres, redis_fault
from infra.store.postgres import Connection, connect
from matchdeck.status.contents import SQL, contents

OK = "ok"
STOPPED = "It is not running. Run `matchdeck up`."


def report(settings: Settings) -> dict[str, Any]:
    """`postgres` and `redis` are "ok", or else say what to do."""
    running = {
        name: server.url for name, server in stack.embedded(settings).items() if server.process()
    }
    urls = {
        name: running.get(name) or without_password(getattr(settings, name)) or None
        for name in ("postgres_url", "redis_url")
    }
    settings = settings.model_copy(update=running)
    (postgres, held), redis = _postgres(settings), _redis(settings)
    health = {"healthy": postgres == redis == OK, "postgres": postgres, "redis": redis}
    return {"home": str(settings.home), **health, **urls, **held}


def without_password(url: str) -> str:
    """A password can follow the user, stand in the query, or be a `password=` keyword."""
    if "://" not in url:
        return re.sub(r"\s*\w*password\s*=\s*('(\\.|[^'\\])*'|(\\.|\S)*)", "", url).strip()
    url = re.sub(r"([?&]\w*password=)[^&]*", r"\1***", url)
    return re.sub(r"(://[^:/]*):.*@", r"\1:***@", url)


def _postgres(settings: Settings) -> tuple[str, dict[str, Any]]:
    if not settings.postgres_url:
        return STOPPED, {}
    try:
        with connect(settings) as db:
            check_postgres(db)
            if db.execute("SHOW transaction_read_only").fetchone() == ("on",):
                return "It is read-only. Give MATCHDECK_POSTGRES_URL the primary.", {}
            if pending(db):
                return "Its schema is behind. Run `matchdeck migrate`.", {}
            return OK, contents(db, settings) | {"erasures": _erasures(db)}
    except MatchdeckError as error:
        return str(error), {}


def _erasures(db: Connection) -> dict[str, Any]:
    ((pending, oldest),) = db.execute(SQL["erasures"])
    return {"pending": pending, "oldest": oldest}


def _redis(settings: Settings) -> str:
    if not settings.redis_url:
        return STOPPED
    fault = redis_fault(settings)
    return fault.advice if fault else OK
