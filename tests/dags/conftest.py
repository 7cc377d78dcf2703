import shutil

import pytest

from infra.local.airflow import Airflow
from infra.local.server import free_port
from tests.support import servers


@pytest.fixture(scope="package")
def migrated(tmp_path_factory):
    airflow = Airflow(tmp_path_factory.mktemp("airflow"), free_port())
    airflow.migrate()
    return airflow.folder


@pytest.fixture
def environment(migrated, settings):
    """That of `matchdeck airflow`, with a ready Airflow database and this test's stores."""
    airflow = Airflow(settings.home, free_port())
    shutil.copy(migrated / "airflow.db", airflow.folder)
    return servers.environment(settings) | airflow.environment()
