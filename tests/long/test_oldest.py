"""The oldest Postgres, Redis and Airflow that the docs allow work, and older stores are refused."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from infra.local.airflow import Airflow
from infra.local.redis import Redis
from infra.local.server import free_port
from infra.store.fitness import OLDEST_POSTGRES, OLDEST_REDIS
from tests.support import commands
from tests.support.airflow import run_dag
from tests.support.oldest import OldestPostgres
from tests.support.servers import environment

pytestmark = [pytest.mark.long, pytest.mark.timeout(3600)]

OLDEST_AIRFLOW = "apache-airflow==3.2.0", "--exclude-newer=2026-04-20"  # with libraries of its day
# Between them, these run every part's SQL and Lua.
TESTS = (
    "tests/infra/schema",
    "tests/infra/store",
    "tests/matchdeck/demo/test_demo.py",
    "tests/matchdeck/importing",
    "tests/matchdeck/status",
    "tests/serving",
    "tests/upgrade/test_api.py",
)
LOADS_EVERY_DAG = """
import sys
from airflow import settings
from airflow.dag_processing.dagbag import DagBag

sys.path.append(settings.DAGS_FOLDER)
bag = DagBag()
assert bag.dags and not bag.import_errors, bag.import_errors
"""


class TooOldPostgres(OldestPostgres):
    packages = (f"postgresql {OLDEST_POSTGRES - 1}.*",)


class TooOldRedis(Redis):
    packages = (f"redis-server {OLDEST_REDIS - 1}.*",)

    def options(self):
        options = super().options()
        del options["shutdown-on-sigterm"]
        return options


def test_the_tests_pass_on_the_oldest_stores():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "tests.support.oldest", *TESTS]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)


@pytest.mark.parametrize("kind", [TooOldPostgres, TooOldRedis])
def test_an_older_store_is_refused_at_start_and_in_status(settings, tmp_path, kind):
    server = kind(tmp_path)
    try:
        server.start()
        too_old = settings.model_copy(update={f"{server.name}_url": server.url})
        for command in (["status"], ["up"], ["serve", "--port", "0"], ["worker"]):
            assert "too old" in commands.failure(commands.run(too_old, *command))
    finally:
        server.stop()


def test_the_oldest_airflow_loads_the_dags_and_runs_one(settings, world, tmp_path):
    uv, python = [find_uv_bin(), "--quiet"], tmp_path / "venv" / "bin" / "python"
    subprocess.run([*uv, "venv", "--python", sys.executable, tmp_path / "venv"], check=True)
    subprocess.run([*uv, "pip", "install", "-p", python, *OLDEST_AIRFLOW], check=True)
    variables = environment(settings) | Airflow(settings.home, free_port()).environment()
    variables["MATCHDECK_COMMAND"] = shlex.join(commands.COMMAND)
    for arguments in (["-m", "airflow", "db", "migrate"], ["-c", LOADS_EVERY_DAG]):
        subprocess.run([python, *arguments], env=variables, cwd=tmp_path, check=True)

    assert run_dag(variables, "matchdeck_maintain", tmp_path, python=python)["state"] == "success"
    assert world.value("SELECT state FROM job_runs WHERE job = 'maintain'") == "succeeded"
