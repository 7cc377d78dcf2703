"""Running our DAGs in Airflow, in a process apart: importing Airflow rewires logging."""

import json
import subprocess
import sys

RUN = """
import json, pathlib, sys
from airflow import settings
from airflow.dag_processing.dagbag import DagBag

sys.path.append(settings.DAGS_FOLDER)
dag_id, conf, result = sys.argv[1:]
dag = DagBag().dags[dag_id]
for task in dag.tasks:
    task.retries = 0
run = dag.test(logical_date=None, run_conf=json.loads(conf))
tasks = {each.task_id: each.state for each in run.get_task_instances()}
outcome = {"state": run.state, "logical_date": run.logical_date, "tasks": tasks}
pathlib.Path(result).write_text(json.dumps(outcome))
"""


def run_dag(environment, dag_id, folder, conf=None, python=sys.executable):
    """One run with no logical date, as an asset or a person triggers it."""
    result = folder / "run.json"
    command = [python, "-c", RUN, dag_id, json.dumps(conf or {}), result]
    subprocess.run(command, env=environment, cwd=folder, check=True)
    return json.loads(result.read_text())
