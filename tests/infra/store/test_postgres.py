import pytest

from infra.errors import MatchdeckError
from infra.store.postgres import connect


def test_a_mangled_url_is_not_echoed(settings):
    with pytest.raises(MatchdeckError, match="postgresql://") as raised:
        connect(settings.model_copy(update={"postgres_url": "postgres:/me:hunter2@host"}))
    assert "hunter2" not in str(raised.value)


def test_a_session_outlasts_the_servers_idle_timeout_but_not_a_silent_machine(settings):
    strict = f"{settings.postgres_url}&options=-cidle_session_timeout%3D1min"
    with connect(settings.model_copy(update={"postgres_url": strict})) as db:
        assert db.execute("SHOW idle_session_timeout").fetchone() == ("0",)
        assert db.execute("SHOW tcp_keepalives_idle").fetchone() == ("60",)
