"""Recount behaviour for a range of days, such as after a counter's definition has changed.

Each day builds on the one before, so it goes on past `last_day` to today. It triggers nothing;
the next deck run and the next training read the result.

If it fails: decks keep the old counters. If the days were rewritten by then, the next `features`
run publishes them.

What to do: trigger it again, with a later `first_day` if it timed out.
"""

from airflow.sdk import Param
from matchdeck_wiring import pipeline, run

DAYS = {
    "first_day": Param(type="string", format="date", description="UTC, included"),
    "last_day": Param(type="string", format="date", description="UTC, included"),
}
RANGE = ("--from", "{{ params.first_day }}", "--to", "{{ params.last_day }}")

with pipeline("backfill", doc=__doc__, impact="none", schedule=None, params=DAYS) as dag:
    run("features", "features", *RANGE, hours=6)
