from spark_jobs.core.job import reason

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
