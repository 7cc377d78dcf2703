"""Quick answers from a Delta table's log. This is our one use of Delta's private JVM classes.

The public API runs a Spark job for each of these questions, and a run asks dozens. A test holds
every answer equal to the public one, so it fails when a release of Delta moves a class.
"""

from typing import Any

from pyspark.sql import SparkSession


class DeltaLog:
    """The table at `path`, as it is now."""

    def __init__(self, spark: SparkSession, path: str) -> None:
        self._jvm = spark._jvm
        found = self._class("DeltaLog").forTableWithSnapshot(spark._jsparkSession, path)
        self._snapshot = found._2()

    def version(self) -> int | None:
        """None before the first write."""
        version = self._snapshot.version()
        return version if version >= 0 else None

    def table_id(self) -> str | None:
        return None if self.version() is None else self._snapshot.metadata().id()

    def columns(self) -> list[str]:
        return [] if self.version() is None else list(self._snapshot.schema().fieldNames())

    def user_metadata(self, version: int) -> str | None:
        """What the writer of this version recorded with it."""
        log = self._snapshot.deltaLog()
        file = self._class("util.FileNames").unsafeDeltaFile(log.logPath(), version)
        history = self._class("DeltaHistoryManager")
        commit = history.getCommitInfoOpt(log.store(), file, log.newDeltaHadoopConf())
        text = commit.get().userMetadata() if commit.isDefined() else commit
        return text.get() if text.isDefined() else None

    def _class(self, name: str) -> Any:
        return getattr(self._jvm, f"org.apache.spark.sql.delta.{name}")
