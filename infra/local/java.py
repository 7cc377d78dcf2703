"""What Spark needs beyond its Python package: a JVM, and the jars of Delta and S3."""

import os
import re
import shutil
import subprocess
from functools import partial
from importlib.metadata import distribution, version
from pathlib import Path

from infra.errors import MatchdeckError
from infra.local.programs import cached, install
from infra.settings import Settings

SUPPORTED = re.compile(r'^JAVA_VERSION="(17|21|25)\b', re.MULTILINE)  # by Spark 4.2


def java_home() -> Path:
    """The machine's Java if Spark supports it, or else one from conda-forge."""
    homes = [Path(home)] if (home := os.environ.get("JAVA_HOME")) else []
    if java := shutil.which("java"):
        homes.append(Path(java).resolve().parent.parent)
    for candidate in homes:
        release = candidate / "release"
        if release.exists() and SUPPORTED.search(release.read_text()):
            return candidate
    return install("openjdk 21.*") / "lib" / "jvm"


def spark_home() -> Path:
    return Path(str(distribution("pyspark").locate_file("pyspark")))


def spark_jars(settings: Settings) -> list[Path]:
    """The jars that the jobs add to Spark, in the versions that suit the installed Spark."""
    spark = ".".join(version("pyspark").split(".")[:2])
    artifacts = [("io.delta", f"delta-spark_{spark}_2.13", version("delta-spark"))]
    if settings.lake_url.startswith("s3a://"):
        artifacts.append(("org.apache.hadoop", "hadoop-aws", _shipped()["hadoop-client-api"]))
    folders = [cached("-".join(each[1:]), partial(_resolve, each)) for each in artifacts]
    return [jar for folder in folders for jar in sorted(folder.glob("*.jar"))]


def _shipped() -> dict[str, str]:
    """The version of each library that comes with Spark."""
    return dict(_name_and_version(jar) for jar in (spark_home() / "jars").glob("*.jar"))


def _name_and_version(jar: Path) -> tuple[str, str]:
    name, *release = re.split(r"-(?=\d+\.\d)", jar.stem, maxsplit=1)
    return name, "".join(release)


def _resolve(artifact: tuple[str, str, str], folder: Path) -> None:
    """Fetch an artifact and what it needs, less what Spark has: a second version would clash."""
    folder.mkdir()
    ivy = next((spark_home() / "jars").glob("ivy-*.jar"))
    command: list[str | Path] = [java_home() / "bin" / "java", "-jar", ivy, "-error"]
    command += ["-dependency", *artifact]
    command += ["-confs", "default", "-types", "jar", "bundle", "-cache", folder / "ivy"]
    command += ["-retrieve", "[artifact]-[revision].[ext]"]
    with (folder / "log").open("wb") as log:
        if subprocess.call(command, cwd=folder, stdout=log, stderr=log):
            raise MatchdeckError(
                f"Cannot fetch {':'.join(artifact)} from Maven Central (see {log.name})."
                " Check the network, then try again."
            )
    shutil.rmtree(folder / "ivy")
    shipped = _shipped()
    for jar in folder.glob("*.jar"):
        if _name_and_version(jar)[0] in shipped:
            jar.unlink()
