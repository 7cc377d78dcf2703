from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, Field

from infra.settings.group import Group


def _is_anchored(lake: str) -> str:
    """A relative path would be another lake for each Airflow task and each executor."""
    if lake and not lake.startswith("/") and ("://" not in lake or lake.startswith("s3://")):
        raise ValueError("give an absolute path, or a URL such as s3a://bucket/lake")
    return lake


class BatchSettings(Group):
    """Batch jobs"""

    lake_url: Annotated[str, AfterValidator(_is_anchored)] = ""
    """Where the lake is: an absolute path or an `s3a://` URL. Without it, `lake` under home."""

    spark_master: str = ""
    """Spark's master URL. Without it, jobs use that of `spark-submit`, or all local cores."""

    spark_memory: str = Field(default="4g", pattern=r"^\d+[mg]$")
    """Heap of the Spark driver."""

    active_within: timedelta = timedelta(days=30)
    """The batch builds decks for people who opened the app this recently."""

    tile_pairs: int = Field(default=8_000_000, ge=1)
    """The size of one Spark task, counted in pairs of people to score."""

    pool_cap: int = Field(default=20_000, ge=1)
    """If a Spark task has more candidates than this, it takes a sample of about this many."""

    congestion: float = Field(default=1.0, ge=0, le=10)
    """How strongly decks avoid people who are already in high demand; 0 ignores demand."""

    jitter: float = Field(default=0.03, ge=0, le=1)
    """How much daily noise is added to scores, so that decks are not all alike."""

    reserved_every: int = Field(default=10, ge=0)
    """One place in this many goes to a newcomer or someone seldom shown. 0 turns that off, and
    the cards drawn at random too."""
