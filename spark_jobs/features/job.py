"""Bring what is known of each person's swipes up to date."""

from spark_jobs.core.job import Job
from spark_jobs.features import behaviour, impressions, seen
from spark_jobs.tables import BEHAVIOUR, BEHAVIOUR_DAYS, SEEN

WRITES = (SEEN, BEHAVIOUR, BEHAVIOUR_DAYS)


def run(job: Job) -> None:
    seen.update(job)
    behaviour.update(job)
    impressions.update(job)
