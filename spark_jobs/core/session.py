"""The one Spark session, and its cache."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from infra.local.java import java_home, spark_home, spark_jars
from infra.settings import Settings

EVERYWHERE = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.debug.maxToStringFields": "200",
    # Or each vacuum is two commits, and Delta works out the table's state anew after each.
    "spark.databricks.delta.vacuum.logging.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    # A row can be a 100 kB seen filter, so batches are cut by size as well as by count.
    "spark.sql.execution.arrow.maxBytesPerBatch": str(32 * 2**20),
    "spark.sql.parquet.columnarReaderBatchSize": "1024",
    "spark.sql.codegen.cache.maxEntries": "2000",  # a run has several hundred, and repeats most
    "spark.executorEnv.OPENBLAS_NUM_THREADS": "1",
    "spark.executorEnv.OMP_NUM_THREADS": "1",
}

LOGGING = f"-Dlog4j2.configurationFile={Path(__file__).with_name('log4j2.properties').as_uri()}"

# Spark's classes outgrow the JVM's first guesses, and each time it would stop to collect.
HEAP = "-XX:+UseParallelGC -XX:MetaspaceSize=256m -XX:InitialRAMPercentage=5"
JAVA_OPTIONS = f"{HEAP} -XX:-UsePerfData {LOGGING}"

# On one machine, the fixed cost of a task and of a listening port is all loss.
LOCAL = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraJavaOptions": JAVA_OPTIONS,
    "spark.driver.maxResultSize": "0",
    "spark.executorEnv.PYTHONSAFEPATH": "1",  # a models.py in the working folder is not ours
    "spark.ui.enabled": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.sql.shuffle.partitions": str(4 * (os.cpu_count() or 1)),
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": "2",
}

# On little data, the JVM's optimising compiler takes two fifths of a run and wins none of it back.
# The quick one has a core to spare, and so starts sooner.
QUICK_COMPILER = (
    "-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=0.2 -XX:ReservedCodeCacheSize=256m"
)
LITTLE_DATA = {
    "spark.driver.extraJavaOptions": f"{JAVA_OPTIONS} {QUICK_COMPILER}",
    "spark.sql.adaptive.enabled": "false",  # planning each stage again takes longer than running it
    "spark.sql.shuffle.partitions": "2",
}


def spark_session(settings: Settings, *, little_data: bool = False) -> SparkSession:
    """The running session, or a new one. Under `spark-submit`, its master and jars stand."""
    if running := SparkSession.getActiveSession():
        return running
    options = dict(EVERYWHERE)
    if os.environ.get("AWS_ENDPOINT_URL"):  # Spark reads the AWS_* variables itself
        options["spark.hadoop.fs.s3a.path.style.access"] = "true"  # no DNS name for each bucket
    is_our_jvm = "PYSPARK_GATEWAY_PORT" not in os.environ
    if is_our_jvm:
        os.environ["JAVA_HOME"] = str(java_home())
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        master = settings.spark_master or "local[*]"
        jars = spark_jars(settings)
        options |= {"spark.master": master, "spark.driver.memory": settings.spark_memory}
        options["spark.driver.extraClassPath"] = os.pathsep.join(map(str, jars))
        if master.startswith("local"):
            # Another Spark on this machine would not suit our Delta.
            os.environ.update(SPARK_HOME=str(spark_home()), SPARK_LOCAL_IP="127.0.0.1")
            options |= (LOCAL | LITTLE_DATA) if little_data else LOCAL
        else:
            options["spark.jars"] = ",".join(jar.as_uri() for jar in jars)
    if LOGGING not in options.get("spark.driver.extraJavaOptions", ""):
        options["spark.log.level"] = "ERROR"
    spark = SparkSession.builder.appName("matchdeck").config(map=dict(options)).getOrCreate()
    if is_our_jvm:
        _hush(spark._jvm)
    return spark


def _hush(jvm: Any) -> None:
    """Our standard output may be JSON, and Delta would print its own remarks into it."""
    jvm.System.setOut(jvm.java.io.PrintStream(jvm.java.io.OutputStream.nullOutputStream()))


@contextmanager
def kept(rows: DataFrame) -> Iterator[DataFrame]:
    """Inside the block, the rows are worked out once however often they are used."""
    try:
        yield rows.persist()
    finally:
        rows.unpersist()
