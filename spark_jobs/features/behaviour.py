"""Each person's behaviour: as it is now, and as it stood on each morning for training.

A day's ratings build on the day before, so a run replays every day from the earliest that has
new swipes. Usually that is today.
"""

from datetime import date

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from features.behaviour import BARE_RANK, RANK
from spark_jobs.core.job import Job
from spark_jobs.core.publish import publish
from spark_jobs.core.session import kept
from spark_jobs.features import impressions, replay
from spark_jobs.features.replay import last_evening
from spark_jobs.tables import BEHAVIOUR, BEHAVIOUR_DAYS, SWIPES

EPOCH = date(1970, 1, 1)
MILESTONES = 10  # the latest days for which training is given first impressions


def update(job: Job) -> None:
    """Both tables record the last batch that they include, so a crash between the two shows."""
    lake = job.lake
    swipes = lake.read(SWIPES)
    if lake.version(SWIPES) is None:
        return
    last = lake.metadata(BEHAVIOUR_DAYS)
    if (last.get("swipes"), last.get("rank", BARE_RANK)) != (lake.identity(SWIPES), RANK):
        _replay_from(job, None, swipes, lake.empty(BEHAVIOUR))
        return
    if lake.metadata(BEHAVIOUR) != last:  # a run died between the two, or the table was lost
        _store(job, last_evening(lake.read(BEHAVIOUR_DAYS)), everyone=True)
    if first := _first_stale_day(job, swipes, last["batch"]):
        _replay_from(job, first, swipes, _morning_of(job, first))


def _replay_from(job: Job, first: date | None, swipes: DataFrame, before: DataFrame) -> None:
    lake, since = job.lake, f"day >= '{first}'" if first else None
    by_day = replay.swipes_by_day(swipes)
    metadata = {
        "swipes": lake.identity(SWIPES),
        "batch": lake.versions_read[SWIPES.name],
        "rank": RANK,
        "last_day": max(by_day, default=0),
        "milestones": replay.milestones(by_day)[-MILESTONES:],
        "replaces": lake.version(BEHAVIOUR_DAYS),  # so that a backfill's metadata is new too
    }
    first_day = (first - EPOCH).days if first else min(by_day, default=0)
    rounds = replay.plan((step for step in replay.steps(by_day) if step.day >= first_day), by_day)
    impressions.forget_from(job, first_day)
    with kept(before):
        days = replay.replay(swipes, before, rounds) if rounds else lake.empty(BEHAVIOUR_DAYS)
        lake.overwrite(BEHAVIOUR_DAYS, days, where=since, metadata=metadata)
        evenings = last_evening(lake.read(BEHAVIOUR_DAYS).where(since or "true"), before)
        _store(job, evenings, everyone=not first or bool(job.days))
    job.counts["behaviour_from"] = str(first or "the start")


def _store(job: Job, now: DataFrame, *, everyone: bool) -> None:
    """Publish everyone or those who changed, and then write the table."""
    old = job.lake.read(BEHAVIOUR)
    with kept(now):
        if everyone:  # a null for someone whose every swipe has been undone
            news = now.join(old.select("id"), "id", "full")
        else:
            news = now.join(old, now.columns, "left_anti")
        publish(job.settings, news, "behaviour")
        job.lake.overwrite(BEHAVIOUR, now, metadata=job.lake.metadata(BEHAVIOUR_DAYS))


def _first_stale_day(job: Job, swipes: DataFrame, read_up_to: int) -> date | None:
    stale = [job.days[0]] if job.days else []
    if job.lake.versions_read[SWIPES.name] > read_up_to:
        stale += swipes.where(F.col("batch") > read_up_to).agg(F.min("day")).collect()[0]
    return min(filter(None, stale), default=None)


def _morning_of(job: Job, day: date) -> DataFrame:
    """Everyone's behaviour before the swipes of `day`."""
    days = job.lake.read(BEHAVIOUR_DAYS)
    if job.days:  # a backfill trusts nothing of the days that it replaces, so it reads the rest
        return last_evening(days.where(F.col("day") < day))
    since = days.where(F.col("day") >= day).groupBy("id")
    mornings = since.agg(F.min_by("morning", "day").alias("behaviour"))
    both = mornings.join(job.lake.read(BEHAVIOUR).toDF("id", "now"), "id", "full")
    return both.select("id", F.coalesce("behaviour", "now").alias("behaviour"))
