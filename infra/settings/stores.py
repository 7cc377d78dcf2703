from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from infra.settings.group import Group


def _has_one_at_sign(url: str) -> str:
    """The rest of such a password would be taken for the host, and be quoted in errors."""
    if "://" in url and url.partition("?")[0].count("@") > 1:
        raise ValueError("write an @ in the password as %40")
    return url


class StoreSettings(Group):
    """Stores"""

    home: Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())] = Path(
        ".matchdeck"
    )
    """Folder for this installation's keys, embedded servers, lake and photos."""

    postgres_url: Annotated[str, AfterValidator(_has_one_at_sign)] = Field(default="", repr=False)
    """Your own Postgres. Without it, an embedded one runs under the home folder."""

    postgres_pool_size: int = Field(default=10, ge=2, le=200)
    """Postgres connections per API or worker process."""

    postgres_prepare: bool = True
    """Use prepared statements. Turn it off behind a PgBouncer older than 1.22."""

    redis_url: str = Field(default="", repr=False, pattern="^$|^(rediss?|unix)://")
    """Your own Redis. Without it, an embedded one runs under the home folder."""

    redis_cluster: bool = False
    """Treat the Redis URL as one node of a Redis Cluster."""
