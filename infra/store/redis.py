"""Connecting to Redis, single or Cluster, and reading Lua scripts."""

from pathlib import Path
from typing import Any

import redis
import redis.asyncio
import redis.asyncio.retry
import redis.retry
from redis.backoff import NoBackoff

from infra.settings import Settings

Redis = redis.Redis | redis.RedisCluster
AsyncRedis = redis.asyncio.Redis | redis.asyncio.RedisCluster

# Everything that "Redis is not answering" can look like. Redis holds nothing that cannot be
# rebuilt, so callers catch these and carry on without it.
REDIS_FAILURES = (redis.RedisError, redis.exceptions.RedisClusterException, OSError)
REQUEST_SECONDS = 0.25  # how long a request waits for Redis


def connect_redis(settings: Settings) -> Redis:
    """A client for jobs and commands, which would rather wait than do without."""
    options: dict[str, Any] = {"protocol": 2, "socket_timeout": 30, "socket_connect_timeout": 3}
    client = redis.RedisCluster if settings.redis_cluster else redis.Redis
    return client.from_url(settings.redis_url, retry=redis.retry.Retry(NoBackoff(), 2), **options)


def connect_async_redis(settings: Settings) -> AsyncRedis:
    """A client for requests: it gives up quickly, and never runs a command twice."""
    options: dict[str, Any] = {
        "protocol": 2,
        "socket_timeout": REQUEST_SECONDS,
        "socket_connect_timeout": REQUEST_SECONDS,
        "retry": redis.asyncio.retry.Retry(NoBackoff(), 0),
    }
    if settings.redis_cluster:
        return redis.asyncio.RedisCluster.from_url(settings.redis_url, **options)
    pool = redis.asyncio.BlockingConnectionPool.from_url(
        settings.redis_url, max_connections=64, timeout=REQUEST_SECONDS, **options
    )
    return redis.asyncio.Redis.from_pool(pool)


def load_script(module_file: str, name: str) -> str:
    """The Lua file beside a module, without its comments.

    Scripts are sent whole, with EVAL: a Cluster pipeline cannot recover from the NOSCRIPT
    that follows any restart or failover, and Redis caches the compiled form either way.
    """
    lines = Path(module_file).with_name(name).read_text(encoding="utf-8").splitlines()
    return "\n".join(line.strip() for line in lines if not line.lstrip().startswith("--"))
