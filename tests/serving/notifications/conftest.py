import pytest

from tests.support.api import serve
from tests.support.push import Providers


@pytest.fixture(scope="module")
def running_providers(tmp_path_factory):
    with Providers(tmp_path_factory.mktemp("providers")).running() as providers:
        yield providers


@pytest.fixture
def providers(running_providers, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(running_providers.certificate))
    running_providers.reset()
    return running_providers


@pytest.fixture
def pushing(settings, providers):
    """Settings with both providers, at their stand-ins."""
    return settings.model_copy(update=providers.settings)


@pytest.fixture
def api(pushing):
    with serve(pushing) as client:
        yield client
