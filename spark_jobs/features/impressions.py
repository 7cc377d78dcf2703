"""Fitting first impressions on a sample of people, and storing them in Postgres.

Serving uses the newest. Training uses, for each swipe, the newest from before its day.
"""

import numpy as np
from pyspark.sql import functions as F

from features.people import PROFILE_COLUMNS
from features.vocabulary import DAY
from infra.store.postgres import load_queries
from models.learning import impressions
from spark_jobs.core.arrow import to_people
from spark_jobs.core.job import Job
from spark_jobs.tables import BEHAVIOUR, BEHAVIOUR_DAYS, PROFILES

SQL = load_queries(__file__, "impressions.sql")
SAMPLE = 50_000  # people


def forget_from(job: Job, day: int) -> None:
    """Before those days are replayed."""
    job.db.execute(SQL["forget_from"], {"day": day})


def update(job: Job) -> None:
    """Fit for the newest day, and for each milestone of the replay that has no fit yet."""
    lake, replayed = job.lake, job.lake.metadata(BEHAVIOUR)
    if not replayed.get("milestones"):  # too few swipes to learn from
        return
    newest, inputs = replayed["last_day"], f"{lake.version(BEHAVIOUR)} {lake.version(PROFILES)}"
    stored: dict[int, str] = dict(job.db.execute(SQL["stored"]).fetchall())
    if stored.get(newest) == inputs:
        return
    missing = [day for day in replayed["milestones"] if day not in stored and day != newest]

    # Ids are random, so the first by id are a fair sample.
    sample = lake.read(PROFILES).where("visible").select(*PROFILE_COLUMNS)
    profiles = sample.orderBy("id").limit(SAMPLE).toArrow()
    if not len(profiles):
        return
    records = lake.read(BEHAVIOUR).withColumn("day", F.lit(newest))
    if missing:
        days = lake.read(BEHAVIOUR_DAYS).where(F.unix_date("day").isin(missing))
        records = records.union(days.select("id", "evening", F.unix_date("day")))
    found = records.where(F.col("id") <= profiles["id"][-1].as_py()).toArrow()

    for day in [*missing, newest]:
        known = found.filter(np.asarray(found["day"]) == day).drop_columns("day")
        if len(people := to_people(profiles.join(known, "id", join_type="inner"), day * DAY)):
            row = {"day": day, "inputs": inputs, "weights": impressions.fit(people).encode()}
            job.db.execute(SQL["store"], row)
    job.db.execute(SQL["keep_only"], {"days": [*replayed["milestones"], newest]})
