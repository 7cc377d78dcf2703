import pytest

from tests.support.api import serve


@pytest.fixture
def api(settings):
    """With no worker, so that each test decides how far an erasure has got."""
    with serve(settings, worker=False) as client:
        yield client
