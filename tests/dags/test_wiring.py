import json
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from infra.local.airflow import DAGS, Airflow
from spark_jobs.pipeline import DECK_JOBS, SEQUENCES
from tests.support.airflow import run_dag

# Loads the files as an Airflow would that has none of our packages, and describes its DAGs.
DESCRIBE = """
import json, pathlib, sys

for name in ("dags", "features", "infra", "matchdeck", "models", "serving", "spark_jobs",
             "delta", "h3", "lightgbm", "numba", "pyspark", "redis"):
    sys.modules[name] = None
from airflow.dag_processing.dagbag import DagBag

sys.path.append(sys.argv[1])
bag = DagBag(sys.argv[1])
assert not bag.import_errors, bag.import_errors
described = {
    dag.dag_id.removeprefix("matchdeck_"): {
        "doc": dag.doc_md,
        "tags": sorted(dag.tags),
        "overlaps": dag.max_active_runs > 1 or dag.catchup,
        "schedule": repr(dag.timetable),
        "outlets": [asset.name for task in dag.tasks for asset in task.outlets],
        "commands": [task.bash_command for task in dag.topological_sort()],
        "guarded": all(
            task.retries and task.execution_timeout and task.on_failure_callback
            for task in dag.tasks
        ),
    }
    for dag in bag.dags.values()
}
pathlib.Path(sys.argv[2]).write_text(json.dumps(described))
"""


@pytest.fixture(scope="module")
def dags(tmp_path_factory):
    home = tmp_path_factory.mktemp("elsewhere")
    folder = shutil.copytree(DAGS, home / "their_dags")
    environment = Airflow(home, 0).environment() | {"MATCHDECK_COMMAND": "matchdeck"}
    command = [sys.executable, "-c", DESCRIBE, folder, home / "dags.json"]
    subprocess.run(command, env=environment, cwd=home, check=True)
    return json.loads((home / "dags.json").read_text())


def test_every_dag_is_guarded_and_tells_on_call_what_to_do(dags):
    assert set(dags) == {"ingest", "decks", "train", "maintain", "backfill"}
    for dag in dags.values():
        assert dag["guarded"]
        assert not dag["overlaps"]
        assert "If it fails:" in dag["doc"]
        assert "What to do:" in dag["doc"]
        assert any(tag.startswith("impact/") for tag in dag["tags"])


def test_features_or_a_model_start_the_decks_and_a_backfill_starts_nothing(dags):
    for asset in (*dags["ingest"]["outlets"], *dags["train"]["outlets"]):
        assert asset in dags["decks"]["schedule"]
    assert "AssetAny" in dags["decks"]["schedule"]
    assert dags["backfill"]["outlets"] == []


def test_the_dags_run_every_job_and_the_deck_jobs_in_order(dags):
    def jobs(*names):
        commands = [command for name in names for command in dags[name]["commands"]]
        return [job for each in commands for job in each.removeprefix("matchdeck run ").split()]

    assert jobs("ingest", "decks") == list(DECK_JOBS)
    assert {*jobs("ingest", "decks", "train", "maintain"), "decks"} == set(SEQUENCES)


@pytest.fixture
def webhook():
    """Its URL, and the bodies that it was sent."""
    bodies = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/hook", bodies
        server.shutdown()


def test_a_worker_that_was_told_of_no_stores_fails_and_calls_the_webhook(
    environment, webhook, tmp_path
):
    url, bodies = webhook
    environment |= {"MATCHDECK_HOME": "", "MATCHDECK_FAILURE_WEBHOOK_URL": url}
    run = run_dag(environment, "matchdeck_decks", tmp_path)
    assert run["state"] == "failed"
    assert run["tasks"] == {"build": "failed", "load": "upstream_failed"}
    [body] = bodies
    assert "matchdeck_decks.build failed" in body["text"]
    assert "What to do:" in body["text"]
