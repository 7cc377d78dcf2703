"""What Postgres holds: counts, the model in service and the last batch runs."""

from typing import Any

from psycopg.rows import dict_row

import models
from infra.settings import Settings
from infra.store import postgres
from infra.store.swipes import open_swipe_store

SQL = postgres.load_queries(__file__)
# The registry's module would bring NumPy with it, and `status` has to be instant.
IN_SERVICE = postgres.load_queries(models.__file__, "registry.sql")["in_service"]

SCAN_BYTES = 2 << 20  # a larger table gets the planner's estimate, which reads none of it
COUNTED = {
    "profiles": ("profiles", "status <> 'deleted'"),
    "matches": ("pairs", "state = 'active'"),
    "messages": ("messages", "true"),
}


def contents(db: postgres.Connection, settings: Settings) -> dict[str, Any]:
    counts, estimated = {}, []
    for name, (table, condition) in COUNTED.items():
        ((size,),) = db.execute(SQL["bytes"], {"table": table})
        if size <= SCAN_BYTES:
            ((counts[name],),) = db.execute(SQL["count"].format(table=table, condition=condition))
        else:
            ((plans,),) = db.execute(SQL["estimate"].format(table=table, condition=condition))
            counts[name] = plans[0]["Plan"]["Plan Rows"]
            estimated.append(name)
    with open_swipe_store(settings) as swipes:
        counts["swipes"], is_estimate = swipes.count()
    if is_estimate:
        estimated.append("swipes")
    runs = db.cursor(row_factory=dict_row).execute(SQL["last_runs"]).fetchall()
    return {"counts": counts, "estimated": estimated, "model": _model(db), "runs": runs}


def _model(db: postgres.Connection) -> dict[str, Any] | None:
    """None while decks come in the simple order."""
    ((version, on_trial, _, share, _),) = db.execute(IN_SERVICE)
    if not (version or on_trial):
        return None
    (trained_at,) = db.execute(SQL["model"], {"version": version}).fetchone() or (None,)
    experiment = on_trial and {"version": on_trial, "share": share}
    return {"version": version, "trained_at": trained_at, "experiment": experiment}
