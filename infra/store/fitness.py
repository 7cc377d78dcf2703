"""Whether a Postgres or a Redis can do what we need of it, and if not, what to do about that."""

from dataclasses import dataclass

from redis import exceptions

from infra.errors import MatchdeckError
from infra.settings import Settings
from infra.store import keys
from infra.store.postgres import Connection, load_queries
from infra.store.redis import REDIS_FAILURES, AsyncRedis, connect_redis, load_script

SQL = load_queries(__file__, "fitness.sql")
PROBE = load_script(__file__, "probe.lua")

OLDEST_POSTGRES = 15
OLDEST_REDIS = 7
PROBED_SLOTS = 16  # enough to reach every node of a small Cluster


@dataclass(frozen=True)
class RedisFault:
    advice: str
    will_last: bool  # until someone changes the server or our settings; an outage passes


def check_postgres(db: Connection) -> None:
    """Raises `MatchdeckError` if our SQL would fail on it, or go wrong."""
    if (version := db.info.server_version // 10_000) < OLDEST_POSTGRES:
        raise MatchdeckError(f"Postgres {version} is too old. Use {OLDEST_POSTGRES} or newer.")
    ((encoding, isolation, can_identify),) = db.execute(SQL["facts"])
    if encoding != "UTF8":
        raise MatchdeckError("The database cannot hold all text. Create it with ENCODING 'UTF8'.")
    if isolation != "read committed":  # a statement that waited for a lock must see what changed
        raise MatchdeckError("Set Postgres's default_transaction_isolation to 'read committed'.")
    if not can_identify:  # by which the change cursor notices a restore
        raise MatchdeckError("Grant our role EXECUTE on Postgres's function pg_control_system().")


def check_redis(settings: Settings) -> None:
    """Raises `MatchdeckError` for a fault that waiting will not mend."""
    if (fault := redis_fault(settings)) and fault.will_last:
        raise MatchdeckError(fault.advice)


def redis_fault(settings: Settings) -> RedisFault | None:
    try:
        with connect_redis(settings) as redis:
            for slot in range(PROBED_SLOTS):
                redis.execute_command(*_probe(slot))
    except (*REDIS_FAILURES, ValueError) as error:  # a ValueError is a bad URL
        return _diagnose(error)
    return None


async def redis_fault_async(redis: AsyncRedis) -> RedisFault | None:
    """One round trip."""
    try:
        await redis.execute_command(*_probe(0))
    except REDIS_FAILURES as error:
        return _diagnose(error)
    return None


def _probe(nobody: int) -> tuple[str | int, ...]:
    return "EVAL", PROBE, 2, keys.rate(nobody, "probe"), keys.events(nobody)


def _diagnose(error: Exception) -> RedisFault:
    match error:
        case exceptions.OutOfMemoryError():
            return RedisFault("Redis is full, and stores no decks. Raise its maxmemory.", False)
        case exceptions.ReadOnlyError():
            return RedisFault("Redis is a replica. Give MATCHDECK_REDIS_URL the primary.", False)
        case exceptions.MovedError():
            return RedisFault("Redis is a Cluster. Set MATCHDECK_REDIS_CLUSTER=true.", True)
        case exceptions.AuthenticationError():
            return RedisFault("Redis refuses the password in MATCHDECK_REDIS_URL.", True)
        case exceptions.ResponseError() if "compiling script" in str(error):
            return RedisFault(f"Redis is too old. Use {OLDEST_REDIS}.0 or newer, or Valkey.", True)
        case exceptions.ResponseError() if not isinstance(error, exceptions.ClusterError):
            passes = str(error).startswith(("BUSY", "MISCONF", "NOREPLICAS"))
            needs = "It must allow scripts, writes and all channels."
            return RedisFault(f"Redis refuses us ({error}). {needs}", not passes)
    cause = type(error).__name__  # its text could quote the URL
    return RedisFault(f"Redis does not answer ({cause}). Check MATCHDECK_REDIS_URL.", False)
