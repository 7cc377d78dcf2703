import pytest

from tests.support.api import serve


@pytest.fixture
def bare_api(settings):
    """With no worker, so that no reconciler covers for the request path."""
    with serve(settings, worker=False) as client:
        yield client
