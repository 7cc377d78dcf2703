"""Each person's behaviour: as it is now, and as it stood on each morning for training.

A day's ratings build on the day before, so a run replays every day from the earliest that has
new swipes. Usually that is today.
"""

from datetime import date
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from spark_jobs.job import Job
from spark_jobs.lake import Lake
from spark_jobs.publish import publish
from spark_jobs.replay import replay
from spark_jobs.session import kept
from spark_jobs.tables import BEHAVIOUR, BEHAVIOUR_DAYS, SWIPES

THE_START = date(1970, 1, 1)  # no swipe is older


def update(job: Job) -> None:
    """The note on `BEHAVIOUR` is written last, so a run that dies is simply done again."""
    lake = job.lake
    swipes = lake.read(SWIPES)
    if lake.version(SWIPES) is None:
        return
    note = lake.note(BEHAVIOUR)
    if note.get("tables") != _identities(job):
        doubted, new = [THE_START], []
    else:
        doubted, new = _doubted_days(job, note), _first_new_day(job, swipes, note["batch"])
    if first := min(doubted + new, default=None):
        _replay_from(job, first, swipes, trusted=None if doubted else lake.read(BEHAVIOUR))
        job.counts["behaviour_from"] = "the start" if first == THE_START else str(first)


def _replay_from(job: Job, first: date, swipes: DataFrame, trusted: DataFrame | None) -> None:
    """`trusted` is the behaviour as last published, if it agrees with the stored days."""
    lake, since = job.lake, f"day >= '{first}'"
    with kept(_morning_of(lake, first, trusted)) as before:
        mark = {"from": str(first), "over": lake.version(BEHAVIOUR_DAYS)}
        lake.overwrite(BEHAVIOUR_DAYS, replay(swipes.where(since), before), where=since, note=mark)
        days = lake.read(BEHAVIOUR_DAYS).where(since)
        with kept(_preferring(_last_evening(days), before)) as now:
            changed = now if trusted is None else now.join(trusted, now.columns, "left_anti")
            publish(job.settings, changed, "behaviour")
            note = {"tables": _identities(job), "batch": lake.versions_read[SWIPES.name]}
            lake.overwrite(BEHAVIOUR, now, note=note | {"days": lake.note(BEHAVIOUR_DAYS)})


def _identities(job: Job) -> list[str | None]:
    return [job.lake.identity(table) for table in (SWIPES, BEHAVIOUR_DAYS)]


def _doubted_days(job: Job, note: dict[str, Any]) -> list[date]:
    """The first day of a backfill, and that of a replay which died between its two commits."""
    doubted = [job.days[0]] if job.days else []
    if (mark := job.lake.note(BEHAVIOUR_DAYS)) and mark != note.get("days"):
        doubted.append(date.fromisoformat(mark["from"]))
    return doubted


def _first_new_day(job: Job, swipes: DataFrame, read_up_to: int) -> list[date]:
    if job.lake.versions_read[SWIPES.name] <= read_up_to:
        return []
    ((first,),) = swipes.where(F.col("batch") > read_up_to).agg(F.min("day")).collect()
    return [first] if first else []


def _morning_of(lake: Lake, day: date, trusted: DataFrame | None) -> DataFrame:
    """Everyone's behaviour before the swipes of `day`."""
    days = lake.read(BEHAVIOUR_DAYS)
    if trusted is None:  # the long way, through all the days that are not to be replaced
        return _last_evening(days.where(F.col("day") < day))
    since = days.where(F.col("day") >= day).groupBy("id")
    return _preferring(since.agg(F.min_by("morning", "day").alias("behaviour")), trusted)


def _last_evening(days: DataFrame) -> DataFrame:
    return days.groupBy("id").agg(F.max_by("evening", "day").alias("behaviour"))


def _preferring(these: DataFrame, others: DataFrame) -> DataFrame:
    both = these.join(others.withColumnRenamed("behaviour", "other"), "id", "full")
    return both.select("id", F.coalesce("behaviour", "other").alias("behaviour"))
