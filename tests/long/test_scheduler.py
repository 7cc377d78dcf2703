import re
import subprocess
import time
from contextlib import contextmanager

import httpx
import psutil
import pytest

from infra.store.decks import Deck
from models import registry
from serving.auth import tokens
from tests.support import commands
from tests.support.api import serve
from tests.support.servers import environment
from tests.support.town import cards_of, loaded_decks, populate

pytestmark = [pytest.mark.long, pytest.mark.timeout(1500)]


@contextmanager
def local_airflow(settings):
    """Yields a client of its API. Checks how it listens, and that SIGTERM leaves nothing."""
    command = [*commands.COMMAND, "airflow", "--port", "0"]
    options = {"env": environment(settings), "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as process:
        try:
            url = re.search(r"http://\S+", process.stdout.readline())[0]
            family = psutil.Process(process.pid).children(recursive=True)
            pids = {each.pid for each in family}
            sockets = [c for c in psutil.net_connections() if c.pid in pids and not c.raddr]
            assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
            password = (settings.home / "secrets" / "airflow").read_text()
            with httpx.Client(base_url=f"{url}/api/v2", trust_env=False, timeout=60) as client:
                assert client.get("/dags").status_code == 401
                login = {"username": "admin", "password": password}
                token = client.post(f"{url}/auth/token", json=login).json()["access_token"]
                client.headers["Authorization"] = f"Bearer {token}"
                yield client
        finally:
            process.terminate()
    assert process.returncode == 0
    assert not [each for each in family if each.is_running()]


def wait_for(airflow, is_done):
    """Until no run is under way and `is_done(runs)`. Returns the runs, oldest first."""
    while True:
        time.sleep(2)
        troubled = {"state": ["failed", "up_for_retry"]}
        tasks = airflow.get("/dags/~/dagRuns/~/taskInstances", params=troubled).json()
        assert tasks["task_instances"] == []
        runs = airflow.get("/dags/~/dagRuns", params={"order_by": "id"}).json()["dag_runs"]
        if runs and all(run["state"] == "success" for run in runs) and is_done(runs):
            return runs


def ends_with_decks(runs):
    """Whether the decks were built after the last of the runs that feed them."""
    fed = [run for run in runs if run["dag_id"] != "matchdeck_maintain"]
    return max(fed, key=lambda run: run["end_date"])["dag_id"] == "matchdeck_decks"


def test_a_model_is_promoted_and_new_swipes_reach_new_decks(settings, db):
    populate(db)
    with local_airflow(settings) as airflow:
        assert "already running" in commands.run(settings, "airflow").stderr

        # Each timed DAG starts with the run that was last due.
        first = wait_for(
            airflow,
            lambda runs: len({run["dag_id"] for run in runs}) == 4 and ends_with_decks(runs),
        )
        assert registry.in_service(db).arms[0].version == 1
        assert {Deck.decode(deck).model_version for deck in loaded_decks(settings).values()} == {1}

        viewer, cards = max(cards_of(settings).items(), key=lambda deck: len(deck[1]))
        (subject,) = db.execute("SELECT subject FROM profiles WHERE id = %s", [viewer]).fetchone()
        with serve(settings, worker=False) as api:
            swipes = [{"target_id": str(card), "decision": "pass"} for card in cards[:10]]
            headers = {"Authorization": f"Bearer {tokens.issue(settings, subject)}"}
            api.post("/swipes/batch", json={"swipes": swipes}, headers=headers).raise_for_status()
        assert cards_of(settings)[viewer] == cards  # only the batch will change it

        trigger = airflow.post("/dags/matchdeck_ingest/dagRuns", json={"logical_date": None})
        trigger.raise_for_status()
        runs = wait_for(airflow, lambda runs: len(runs) > len(first) and ends_with_decks(runs))

    assert (runs[-1]["run_type"], runs[-1]["logical_date"]) == ("asset_triggered", None)
    rebuilt = cards_of(settings)[viewer]
    assert len(rebuilt) == len(cards)
    assert set(rebuilt).isdisjoint(cards[:10])
