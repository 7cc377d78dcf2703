"""Copy changed rows from Postgres to Delta, then update behaviour counters and seen filters.

If it fails: no deck run starts, so decks age, and after their TTL the API builds each one live.
Nothing is lost, since Postgres keeps every row until it has been copied.

What to do: `matchdeck status` has the error. Mend the cause and clear the task; it goes on from
its last commit.
"""

from airflow.sdk import CronTriggerTimetable
from matchdeck_wiring import FEATURES, pipeline, run

EVERY_SIX_HOURS = CronTriggerTimetable("0 */6 * * *", timezone="UTC")

with pipeline("ingest", doc=__doc__, impact="stale-decks", schedule=EVERY_SIX_HOURS) as dag:
    run("ingest_and_features", "ingest", "features", hours=2, outlets=[FEATURES])
