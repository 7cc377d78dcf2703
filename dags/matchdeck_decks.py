"""Build every active person's deck and load it into Redis, after new features or a new model.

If it fails: the last good decks go on serving, still checked against Postgres at each read. After
their TTL the API builds each one live, which is slower and loads Postgres.

What to do: `matchdeck status` has the error. A failed quality check names what moved: look for a
bad import or a new model (`matchdeck model rollback`). Then clear the task.
"""

from airflow.sdk import chain
from matchdeck_wiring import DECKS, FEATURES, MODEL, pipeline, run

with pipeline("decks", doc=__doc__, impact="stale-decks", schedule=FEATURES | MODEL) as dag:
    # Apart, so that a Redis outage repeats the load and not the scoring.
    chain(
        run("build", "pools", "score", "allocate", hours=4),
        run("load", "load", hours=1, outlets=[DECKS]),
    )
