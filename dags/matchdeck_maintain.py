"""Erase deleted people from the lake, compact and vacuum its tables, and prune old rows.

If it fails: deleted people stay in the lake, so a legal deadline for erasure may be running, and
storage grows. They are already gone from the API.

What to do: `matchdeck status` has the error. Mend the cause within a day and clear the task.
"""

from airflow.sdk import CronTriggerTimetable
from matchdeck_wiring import pipeline, run

DAILY = CronTriggerTimetable("0 9 * * *", timezone="UTC")

with pipeline("maintain", doc=__doc__, impact="late-erasure", schedule=DAILY) as dag:
    run("maintain", "maintain", hours=3)
