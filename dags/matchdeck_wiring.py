"""What the DAGs share: their assets, their defaults, and the task that runs our jobs.

These files import only Airflow and each other, so they work in any Airflow from 3.2 on. The
environment of its workers says where the jobs run, and holds the jobs' own `MATCHDECK_*` settings.
So no secret is part of a command.
"""

import json
import os
import shlex
import urllib.request
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset, BaseOperator, Context
from airflow.sdk.exceptions import AirflowFailException

FEATURES = Asset("matchdeck_features")
MODEL = Asset("matchdeck_model")
DECKS = Asset("matchdeck_decks")


def pipeline(name: str, *, doc: str | None, impact: str, **options: Any) -> DAG:
    """A DAG that never overlaps itself, and never catches up: each job reads the present state."""
    return DAG(
        f"matchdeck_{name}",
        doc_md=doc,
        tags={"matchdeck", f"impact/{impact}"},
        start_date=datetime(2026, 1, 1, tzinfo=UTC),
        catchup=False,
        max_active_runs=1,
        default_args={
            "owner": "matchdeck",
            "retries": 2,
            "retry_delay": timedelta(minutes=5),
            "retry_exponential_backoff": 2,
            "pre_execute": require_stores,
            "on_failure_callback": report_failure,
        },
        **options,
    )


def run(task_id: str, *arguments: str, hours: int, **options: Any) -> BaseOperator:
    """A task that does `matchdeck run ARGUMENTS`: on the worker, or through a Spark connection."""
    options |= {"task_id": task_id, "execution_timeout": timedelta(hours=hours)}
    if connection := os.environ.get("MATCHDECK_SPARK_CONNECTION"):
        return _submit(connection, ["run", *arguments], options)
    command = shlex.split(os.environ.get("MATCHDECK_COMMAND", "matchdeck"))
    line = shlex.join([*command, "run", *arguments])
    return BashOperator(bash_command=line, do_xcom_push=False, **options)


def _submit(connection: str, arguments: list[str], options: dict[str, Any]) -> BaseOperator:
    """The driver runs on the Airflow worker, from the folder that `matchdeck package` wrote."""
    from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator

    package = Path(os.environ.get("MATCHDECK_PACKAGE", "/opt/matchdeck"))
    return SparkSubmitOperator(
        conn_id=connection,
        name=f"matchdeck {options['task_id']}",
        deploy_mode="client",
        application=(package / "main.py").as_uri(),
        application_args=arguments,
        jars=f"{(package / 'jars').as_uri()}/*.jar",
        archives=f"{(package / 'environment.tar.gz').as_uri()}#environment",
        driver_memory=os.environ.get("MATCHDECK_SPARK_MEMORY", "4g"),
        conf={
            "spark.pyspark.driver.python": str(package / "environment" / "bin" / "python"),
            "spark.pyspark.python": "./environment/bin/python",
        },
        **options,
    )


def require_stores(_context: Context) -> None:
    """Told of no stores, a job would start empty ones in its scratch folder, and succeed."""
    urls = [os.environ.get(f"MATCHDECK_{store}_URL") for store in ("POSTGRES", "REDIS", "LAKE")]
    if not all(urls) and not Path(os.environ.get("MATCHDECK_HOME", "")).is_absolute():
        raise AirflowFailException(
            "Give Airflow's workers MATCHDECK_POSTGRES_URL, MATCHDECK_REDIS_URL and"
            " MATCHDECK_LAKE_URL, or an absolute MATCHDECK_HOME."
        )


def report_failure(context: Context) -> None:
    """Once the retries are spent, post to a webhook that takes Slack's `{"text": ...}`."""
    if not (url := os.environ.get("MATCHDECK_FAILURE_WEBHOOK_URL")):
        return
    task = context["ti"]
    advice = (context["dag"].doc_md or "").partition("\n\n")[2]
    text = f"{task.dag_id}.{task.task_id} failed in run {task.run_id}. {task.log_url}\n\n{advice}"
    body = json.dumps({"text": text.strip()}).encode()
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    urllib.request.urlopen(request, timeout=10).close()
