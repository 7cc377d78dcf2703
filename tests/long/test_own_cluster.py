"""The package at work, in an Airflow without our libraries and on workers with no checkout."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from uv import find_uv_bin

from infra.deploy import package
from infra.store.decks import Deck
from spark_jobs.core.runner import run_jobs
from spark_jobs.pipeline import DECK_JOBS
from tests.support.airflow import run_dag
from tests.support.cluster import command, redis_servers, with_redis
from tests.support.s3 import s3_server
from tests.support.servers import environment
from tests.support.standalone import kill_tree, spark_cluster, spark_environment
from tests.support.town import loaded_decks, populate, running_job
from tests.support.waiting import eventually

pytestmark = [pytest.mark.long, pytest.mark.timeout(1800)]

LOCK = Path(__file__).parents[2] / "requirements.lock"
SPARK_DEFAULTS = """
spark.driver.host 127.0.0.1
spark.ui.enabled false
spark.eventLog.enabled true
spark.eventLog.compress false
spark.eventLog.rolling.enabled false
spark.eventLog.dir {events}
spark.sql.shuffle.partitions 3
spark.databricks.delta.snapshotPartitions 1
spark.sql.sources.parallelPartitionDiscovery.parallelism 2
spark.scheduler.minRegisteredResourcesRatio 1
"""


@pytest.fixture
def folder(tmp_path):
    """Makes subfolders, which hold gigabytes and so do not outlast the test."""
    made = []

    def make(name):
        made.append(tmp_path / name)
        made[-1].mkdir()
        return made[-1]

    yield make
    for path in made:
        shutil.rmtree(path)


def their_airflow(folder):
    """The Python of an environment of its own: the Spark provider would overwrite our pyspark."""
    uv, python = [find_uv_bin(), "--quiet"], folder / "bin" / "python"
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    wanted = ["apache-airflow", "apache-airflow-providers-apache-spark==6.3.4"]
    subprocess.run([*uv, "pip", "install", "-p", python, "-c", LOCK, *wanted], check=True)
    return python


def events(folder):
    """Those of each Spark application, oldest first."""
    logs = sorted(folder.glob("app-*"))
    return [[json.loads(line) for line in log.read_text().splitlines()] for log in logs]


def task_ends(application):
    ends = [event for event in application if event["Event"] == "SparkListenerTaskEnd"]
    return {(end["Task Info"]["Executor ID"], end["Task End Reason"]["Reason"]) for end in ends}


@pytest.mark.settings(tile_pairs=100_000)
@pytest.mark.usefixtures("spark")
def test_a_cluster_that_loses_a_worker_gives_the_decks_of_local_mode(settings, db, folder):
    populate(db, 1500)
    assert run_jobs(settings, ["train"])["train"]["promoted"]
    python, home, log = their_airflow(folder("venv")), folder("airflow"), folder("events")
    (home / "spark-defaults.conf").write_text(SPARK_DEFAULTS.format(events=log))
    with (
        s3_server(folder("s3")) as s3,
        redis_servers(folder("redis"), cluster=True) as nodes,
        spark_cluster(folder("spark")) as (master, workers),
    ):
        remote = with_redis(settings, nodes)
        remote = remote.model_copy(update={"lake_url": f"s3a://{s3.bucket}/lake"})
        package.build(remote, built := folder("package") / "built")
        worker_environment = {
            **{k: v for k, v in environment(remote).items() if k.startswith("MATCHDECK_")},
            **spark_environment(),
            **s3.environment,
            "HOME": os.environ["HOME"],
            "SPARK_CONF_DIR": str(home),
            "AIRFLOW_HOME": str(home),
            "AIRFLOW__CORE__DAGS_FOLDER": str(built / "dags"),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "AIRFLOW_CONN_CLUSTER": json.dumps({"conn_type": "spark", "host": master}),
            "MATCHDECK_SPARK_CONNECTION": "cluster",
            "MATCHDECK_PACKAGE": str(built),
        }
        migrate = [python, "-m", "airflow", "db", "migrate"]
        subprocess.run(migrate, env=worker_environment, cwd=home, check=True)

        def state_of(dag):
            return run_dag(worker_environment, f"matchdeck_{dag}", home, python=python)["state"]

        assert state_of("ingest") == "success"
        with ThreadPoolExecutor(1) as background:
            decks_run = background.submit(state_of, "decks")
            eventually(lambda: decks_run.done() or running_job(db) == "score", 900)
            kill_tree(workers[0].pid, frozen_for=15)  # Spark goes on giving it tasks meanwhile
            assert decks_run.result() == "success"
        assert all(command(node, "DBSIZE") > 100 for node in nodes)
        assert s3.store("lake/decks/_delta_log").list().collect()
        from_the_cluster = loaded_decks(remote)

    ingest, build, _ = events(log)
    assert task_ends(ingest) >= {("0", "Success"), ("1", "Success")}
    assert "ExecutorLostFailure" in {reason for _, reason in task_ends(build)}
    for secret in (s3.secret_key, nodes[0].password, settings.postgres_url):
        assert secret not in json.dumps([ingest, build])  # these hold the whole command line

    counts = run_jobs(settings, DECK_JOBS[1:])  # as of the last ingest, so as of the same moment
    assert counts["pools"]["tiles"] > 2
    assert {Deck.decode(deck).model_version for deck in from_the_cluster.values()} == {1}
    assert from_the_cluster == loaded_decks(settings)
