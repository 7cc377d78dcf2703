"""The package at work on a cluster is in tests/long."""

import pytest

from infra.deploy import package
from infra.errors import MatchdeckError
from infra.settings import Settings


def test_it_takes_what_the_jobs_need_through_extras_too():
    names = set(package.dependencies())
    assert names >= {"lightgbm", "numba", "llvmlite", "delta-spark", "psycopg-binary", "hiredis"}
    assert not names & {"pyspark", "apache-airflow", "pytest"}


def test_a_folder_that_exists_is_left_alone(tmp_path):
    (tmp_path / "mine").write_text("kept")
    with pytest.raises(MatchdeckError, match="Name a new folder"):
        package.build(Settings(), tmp_path)
    assert (tmp_path / "mine").read_text() == "kept"
