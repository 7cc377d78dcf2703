import subprocess

import psutil
import pytest

from infra.local.postgres import Postgres
from infra.store.postgres import connect
from spark_jobs.core.lake import Lake
from spark_jobs.core.runner import run_jobs
from spark_jobs.pipeline import DECK_JOBS
from spark_jobs.tables import BEHAVIOUR, DECKS, PROFILES, SEEN, SWIPES
from tests.support import commands
from tests.support.commands import COMMAND
from tests.support.servers import environment, installation
from tests.support.town import loaded_decks, populate, running_job
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

# What shows that a job is part-way: one of its several commits, or a file not yet committed.
SIGNS = {
    "ingest": "swipes/_delta_log/*.json",
    "features": "seen/_delta_log/*.json",
    "pools": "pools/*.parquet",
    "score": "shortlists/*.parquet",
    "allocate": "demand/_delta_log/*.json",
}


def kill_part_way(settings, jobs, is_part_way):
    with subprocess.Popen([*COMMAND, "run", *jobs], env=environment(settings)) as process:
        eventually(lambda: process.poll() is not None or is_part_way(), 300)
        assert process.poll() is None
        spark = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    # Its leases are free now, so nothing of it may go on writing.
    eventually(lambda: not any(map(is_alive, spark)), 60)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def rows(lake, table):
    return sorted(lake.read(table).drop("ingested_at").collect())


def test_each_job_killed_part_way_and_run_again_gives_the_same_result(settings, db, redis, lake):
    populate(db, 2000)
    calm = settings.model_copy(update={"lake_url": str(settings.home / "calm")})
    run_jobs(calm, ["ingest"])

    def is_part_way():
        if running_job(db) != job:
            return False
        return any((settings.home / "lake").glob(SIGNS[job])) if job in SIGNS else redis.dbsize()

    for number, job in enumerate(DECK_JOBS):  # noqa: B007
        kill_part_way(settings, DECK_JOBS[max(number - 1, 0) : number + 1], is_part_way)
    run_jobs(settings, ["load"])
    troubled = loaded_decks(settings)
    died = db.execute("SELECT job FROM job_runs WHERE error = 'The process died.' ORDER BY id")
    assert [job for (job,) in died] == list(DECK_JOBS)

    redis.flushall()
    run_jobs(calm, DECK_JOBS[1:])  # as of the last ingest, so as of the same moment
    assert len(troubled) > 1000
    assert troubled == loaded_decks(calm)
    for table in (SWIPES, PROFILES, SEEN, BEHAVIOUR, DECKS):
        assert rows(lake, table) == rows(Lake(lake.spark, calm), table), table.name


def test_a_job_stops_when_a_restart_of_postgres_takes_its_leases(tmp_path):
    with installation(tmp_path / "home [1]") as settings:
        with connect(settings) as db:
            populate(db, 200)
            process = commands.start(settings, "run", "ingest", "features")
            eventually(lambda: process.poll() is not None or running_job(db) == "features", 600)
        postgres = Postgres(settings.home)
        postgres.stop()
        postgres.start()

        assert "leases" in commands.finish(process).stderr.splitlines()[-1]
        assert not any(settings.home.glob(f"lake/{BEHAVIOUR.name}/_delta_log/*.json"))
