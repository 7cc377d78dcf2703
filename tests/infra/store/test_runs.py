import threading

import pytest

from infra.errors import MatchdeckError
from infra.store.runs import reason, recorded_run

WRAPPED = """An error occurred while calling o1.save.
: org.apache.spark.api.python.PythonException: Traceback (most recent call last):
  File "score.py", line 1, in _task
    raise MemoryError("no room")
MemoryError: no room

\tat org.apache.spark.api.python.BasePythonRunner
\t... 1 more"""


def test_a_failure_is_recorded_as_the_one_line_that_says_why():
    assert reason(RuntimeError(WRAPPED)) == "MemoryError: no room"
    assert reason(OSError("Disk full.\nFree some.\n\tat somewhere")) == "Disk full. Free some."
    assert reason(KeyboardInterrupt()) == "KeyboardInterrupt"


def test_a_run_that_loses_its_leases_is_stopped_and_has_failed(settings, world):
    stopped = threading.Event()
    with (
        pytest.raises(MatchdeckError, match="leases"),
        recorded_run(settings, "load", stop=stopped.set),
    ):
        world.db.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_database d ON d.oid = database"
            " WHERE locktype = 'advisory' AND datname = current_database()"
        )
        assert stopped.wait(30)
    assert "leases" in world.value("SELECT error FROM job_runs WHERE state = 'failed'")
