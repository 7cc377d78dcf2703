"""Reading and writing Delta tables. No other module knows where they are."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from delta.tables import DeltaMergeBuilder, DeltaTable
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from infra.errors import MatchdeckError
from infra.local.files import private_folder
from infra.settings import Settings


@dataclass(frozen=True)
class Table:
    name: str
    columns: str  # DDL
    people: tuple[str, ...]  # the columns that hold one person's id
    # Delta keeps each file's least and greatest values in its log, which outlives the file.
    # So only these columns, none of them personal, get statistics.
    statistics: tuple[str, ...] = ()
    is_noise: bool = False  # mostly random ids and floats, on which compression only costs time

    @cached_property
    def schema(self) -> StructType:
        schema = StructType.fromDDL(self.columns)
        assert isinstance(schema, StructType)
        return schema

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "schema"}


@dataclass(frozen=True)
class Commit:
    version: int
    note: dict[str, Any]  # what its writer recorded with it


class Lake:
    def __init__(self, spark: SparkSession, settings: Settings) -> None:
        self.spark = spark
        self.root = settings.lake_url.rstrip("/") or str(private_folder(settings.home / "lake"))
        self.versions_read: dict[str, int] = {}

    def path(self, table: Table) -> str:
        return f"{self.root}/{table.name}"

    def version(self, table: Table) -> int | None:
        """The newest version, or None before the first write."""
        version = self._snapshot(table).version()
        return version if version >= 0 else None

    def identity(self, table: Table) -> str | None:
        """Differs for a table that was removed and made again."""
        return None if self.version(table) is None else self._snapshot(table).metadata().id()

    def read(self, table: Table, version: int | None = None) -> DataFrame:
        """A fixed version, by default the newest. A table that was never written is empty."""
        version = self.version(table) if version is None else version
        if version is None or version < 0:
            return self.empty(table)
        self.versions_read[table.name] = version
        rows = self.spark.read.format("delta").option("versionAsOf", version).load(self.path(table))
        return _conform(rows, table)

    def empty(self, table: Table) -> DataFrame:
        return self.spark.range(0).select().to(table.schema).limit(0)

    def overwrite(
        self,
        table: Table,
        rows: DataFrame,
        *,
        where: str | None = None,
        note: dict[str, Any] | None = None,
    ) -> None:
        """Replace the table, or the part of it that `where` describes, in one commit."""
        scope = {"replaceWhere": where} if where else {"overwriteSchema": "true"}
        self._write(table, rows, "overwrite", userMetadata=json.dumps(note or {}), **scope)

    def append(self, table: Table, rows: DataFrame) -> None:
        self._write(table, rows, "append")

    def merge(self, table: Table, rows: DataFrame, on: str) -> DeltaMergeBuilder:
        """Start a MERGE, in which the table is `old` and the rows are `new`."""
        return self.delta(table).alias("old").merge(_conform(rows, table).alias("new"), on)

    def delta(self, table: Table) -> DeltaTable:
        return DeltaTable.forPath(self.spark, self.path(table))

    def last_note(self, table: Table) -> Commit | None:
        """The newest version, with the note of the last overwrite. Maintenance leaves none."""
        version = self.version(table)
        if version is None:
            return None
        note = self._note_at(table, version)
        if note is None:
            history = self.delta(table).history().select("userMetadata").collect()
            note = next((row.userMetadata for row in history if row.userMetadata), None)
        return Commit(version, json.loads(note)) if note else None

    def note(self, table: Table) -> dict[str, Any]:
        """That of the last overwrite, or an empty one."""
        commit = self.last_note(table)
        return commit.note if commit else {}

    def _write(self, table: Table, rows: DataFrame, mode: str, **options: str) -> None:
        statistics = (
            {"delta.dataSkippingStatsColumns": ",".join(table.statistics)}
            if table.statistics
            else {"delta.dataSkippingNumIndexedCols": "0"}
        )
        if table.is_noise:
            options["compression"] = "uncompressed"
        writer = _conform(rows, table).write.format("delta").mode(mode)
        writer.options(**statistics, **options).save(self.path(table))

    # These go through the JVM, since Delta's Python API would run a Spark job for each question.

    def _snapshot(self, table: Table) -> Any:
        session = self.spark._jsparkSession
        return self._jvm_class("DeltaLog").forTableWithSnapshot(session, self.path(table))._2()

    def _note_at(self, table: Table, version: int) -> str | None:
        log = self._snapshot(table).deltaLog()
        file = self._jvm_class("util.FileNames").unsafeDeltaFile(log.logPath(), version)
        history = self._jvm_class("DeltaHistoryManager")
        info = history.getCommitInfoOpt(log.store(), file, log.newDeltaHadoopConf())
        note = info.get().userMetadata() if info.isDefined() else info
        return note.get() if note.isDefined() else None

    def _jvm_class(self, name: str) -> Any:
        return getattr(self.spark._jvm, f"org.apache.spark.sql.delta.{name}")


def _conform(rows: DataFrame, table: Table) -> DataFrame:
    """The table's columns in its order. A missing one, or one of another type, is an error."""
    found = {field.name: field.dataType.simpleString() for field in rows.schema}
    for field in table.schema:
        if found.get(field.name) != field.dataType.simpleString():
            raise MatchdeckError(
                f"Column {field.name} of table {table.name} should be"
                f" {field.dataType.simpleString()}, but is {found.get(field.name, 'missing')}."
            )
    return rows.select(table.schema.names)
