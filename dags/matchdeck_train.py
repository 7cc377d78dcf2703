"""Train a ranker on recent swipes, and promote it if it passes the gate.

If it fails: the current model goes on serving, and nobody notices for days. A model that the gate
refuses is not a failure; `matchdeck model list` shows why it was refused.

What to do: look at `matchdeck status` in working hours, then clear the task or wait for tomorrow.
"""

from airflow.sdk import CronTriggerTimetable
from matchdeck_wiring import MODEL, pipeline, run

DAILY = CronTriggerTimetable("0 3 * * *", timezone="UTC")

with pipeline("train", doc=__doc__, impact="stale-model", schedule=DAILY) as dag:
    run("train_and_gate", "train", hours=3, outlets=[MODEL])
