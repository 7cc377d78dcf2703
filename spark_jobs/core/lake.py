"""Reading and writing Delta tables. No other module knows where they are."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from delta.tables import DeltaMergeBuilder, DeltaTable
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from infra.errors import MatchdeckError
from infra.local.files import private_folder
from infra.settings import Settings
from spark_jobs.core.delta_log import DeltaLog

ADD_COLUMNS = {"mergeSchema": "true"}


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
    metadata: dict[str, Any]  # what its writer recorded with it


class Lake:
    def __init__(self, spark: SparkSession, settings: Settings) -> None:
        self.spark = spark
        self.root = settings.lake_url.rstrip("/") or str(private_folder(settings.home / "lake"))
        self.versions_read: dict[str, int] = {}

    def path(self, table: Table) -> str:
        return f"{self.root}/{table.name}"

    def version(self, table: Table) -> int | None:
        """The newest version, or None before the first write."""
        return self._log(table).version()

    def identity(self, table: Table) -> str | None:
        """Differs for a table that was removed and made again."""
        return self._log(table).table_id()

    def new_columns(self, table: Table) -> list[str]:
        """Those that were declared after the stored table was last written."""
        stored = self._log(table).columns()
        return [name for name in table.schema.names if stored and name not in stored]

    def read(self, table: Table, version: int | None = None) -> DataFrame:
        """A fixed version, by default the newest. A table that was never written is empty.

        A column that was declared after that version was written is null.
        """
        version = self.version(table) if version is None else version
        if version is None or version < 0:
            return self.empty(table)
        self.versions_read[table.name] = version
        rows = self.spark.read.format("delta").option("versionAsOf", version).load(self.path(table))
        stored = set(rows.columns)
        absent = [field for field in table.schema if field.name not in stored]
        nulls = {field.name: F.lit(None).cast(field.dataType) for field in absent}
        return _conform(rows.withColumns(nulls) if nulls else rows, table)

    def empty(self, table: Table) -> DataFrame:
        return self.spark.range(0).select().to(table.schema).limit(0)

    def overwrite(
        self,
        table: Table,
        rows: DataFrame,
        *,
        where: str | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        """Replace the table, or the part of it that `where` describes, in one commit."""
        scope = {"replaceWhere": where, **ADD_COLUMNS} if where else {"overwriteSchema": "true"}
        self._write(table, rows, "overwrite", userMetadata=json.dumps(metadata or {}), **scope)

    def append(self, table: Table, rows: DataFrame) -> None:
        self._write(table, rows, "append", **ADD_COLUMNS)

    def merge(self, table: Table, rows: DataFrame, on: str) -> DeltaMergeBuilder:
        """Start a MERGE, in which the table is `old` and the rows are `new`."""
        return self.delta(table).alias("old").merge(_conform(rows, table).alias("new"), on)

    def fill_new_columns(self, table: Table, rows: DataFrame, on: str) -> None:
        """Add the new columns and fill them from the matching rows, in one commit."""
        if values := {name: F.col(f"new.{name}") for name in self.new_columns(table)}:
            merge = self.merge(table, rows, on).withSchemaEvolution()
            merge.whenMatchedUpdate(set=dict(values)).execute()

    def delta(self, table: Table) -> DeltaTable:
        return DeltaTable.forPath(self.spark, self.path(table))

    def last_commit(self, table: Table) -> Commit | None:
        """The newest version, with the metadata of the last overwrite. Maintenance leaves none."""
        version = self.version(table)
        if version is None:
            return None
        text = self._log(table).user_metadata(version)
        if text is None:
            history = self.delta(table).history().select("userMetadata").collect()
            text = next((row.userMetadata for row in history if row.userMetadata), None)
        return Commit(version, json.loads(text)) if text else None

    def metadata(self, table: Table) -> dict[str, Any]:
        """What the last overwrite recorded, if there was one."""
        commit = self.last_commit(table)
        return commit.metadata if commit else {}

    def _log(self, table: Table) -> DeltaLog:
        return DeltaLog(self.spark, self.path(table))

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
