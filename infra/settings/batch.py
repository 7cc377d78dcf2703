from datetime import timedelta

from pydantic import Field

from infra.settings.group import Group


class BatchSettings(Group):
    """Batch jobs"""

    lake_url: str = ""
    """Where the Delta tables live: a folder or an `s3a://` URL. Default: `lake` under home."""

    spark_master: str = ""
    """Spark's master URL. Default: the one given to `spark-submit`, or all local cores."""

    spark_memory: str = Field(default="4g", pattern=r"^\d+[mg]$")
    """Heap of the Spark driver."""

    active_within: timedelta = timedelta(days=30)
    """The batch builds decks for people who opened the app this recently."""

    tile_viewers: int = Field(default=4000, ge=1)
    """Most viewers in one Spark task."""

    pool_cap: int = Field(default=20_000, ge=1)
    """About the most candidates in one tile's pool; a larger pool is sampled."""
