"""The package at work on a cluster is in tests/long."""

import pytest

from infra.deploy import package
from infra.errors import MatchdeckError
from infra.settings import Settings


def test_it_takes_what_the_jobs_need_through_extras_too():
    names = set(package.dependencies())
    assert names >= {"lightgbm", "numba", "llvmlite", "delta-spark", "psycopg-binary", "hiredis"}
    assert not names & {"pyspark", "apache-airflow", "pytest"}


def test_it_takes_plugins_and_what_they_need(tmp_path):
    assert set(package.dependencies(["pytest_timeout"])) >= {"pytest-timeout", "pluggy"}
    for plugin in ("pytest_timeout", "xdist.plugin"):
        package.copy_plugin(plugin, tmp_path)
    assert all((tmp_path / file).exists() for file in ("pytest_timeout.py", "xdist/plugin.py"))


def test_a_folder_that_exists_is_left_alone(tmp_path):
    (tmp_path / "mine").write_text("kept")
    with pytest.raises(MatchdeckError, match="Name a new folder"):
        package.build(Settings(), tmp_path)
    assert (tmp_path / "mine").read_text() == "kept"
