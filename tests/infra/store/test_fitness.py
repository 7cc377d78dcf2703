import asyncio
from urllib.parse import urlsplit

import pytest

from infra.errors import MatchdeckError
from infra.local import stack
from infra.store.fitness import check_redis, redis_fault, redis_fault_async
from infra.store.redis import connect_async_redis
from tests.support.commands import failure, run


def test_a_fit_redis_has_no_fault(settings):
    async def probe():
        async with connect_async_redis(settings) as redis:
            return await redis_fault_async(redis)

    assert redis_fault(settings) is asyncio.run(probe()) is None


def test_a_full_redis_fails_status_but_stops_no_server(settings, redis):
    redis.config_set("maxmemory", 1)
    try:
        assert "maxmemory" in failure(run(settings, "status"))
        check_redis(settings)
    finally:
        redis.config_set("maxmemory", 0)


@pytest.mark.parametrize("rule", ["-@scripting", "-@write", "resetchannels"])
def test_a_redis_that_denies_us_something_is_refused(settings, redis, rule):
    redis.execute_command("ACL SETUSER limited reset on >word ~* &* +@all", rule)
    url = f"redis://limited:word@127.0.0.1:{urlsplit(settings.redis_url).port}"
    with pytest.raises(MatchdeckError, match="must allow"):
        check_redis(settings.model_copy(update={"redis_url": url}))


def test_a_postgres_on_which_races_would_go_wrong_is_refused(settings, db):
    db.execute(f"ALTER DATABASE {db.info.dbname} SET default_transaction_isolation = serializable")
    with pytest.raises(MatchdeckError, match="read committed"):
        stack.up(settings)
