import subprocess
import sys

import pytest

from infra.local import java, openmp, programs
from infra.settings import Settings


def test_an_interrupted_build_starts_afresh_and_a_finished_one_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "cache_folder", lambda: tmp_path)

    def interrupted(folder):
        (folder / "half").mkdir(parents=True)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        programs.cached("thing", interrupted)
    folder = programs.cached("thing", lambda folder: folder.mkdir())
    assert not (folder / "half").exists()
    assert programs.cached("thing", interrupted) == folder


def fake_java(folder, version):
    (folder / "release").write_text(f'IMPLEMENTOR="Someone"\nJAVA_VERSION="{version}"\n')
    return folder


def test_a_supported_java_is_used(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(fake_java(tmp_path, "21.0.4")))
    assert java.java_home() == tmp_path


@pytest.mark.long
def test_a_machine_with_only_an_old_java_gets_one_that_runs_spark(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(fake_java(tmp_path, "11.0.2")))
    with monkeypatch.context() as bare:
        bare.setenv("PATH", str(tmp_path))
        home = java.java_home()
    assert home.is_relative_to(programs.cache_folder())
    monkeypatch.setenv("JAVA_HOME", str(home))
    monkeypatch.setenv("SPARK_HOME", str(java.spark_home()))
    command = [java.spark_home() / "bin" / "spark-submit", "--version"]
    assert "VM, 21." in subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)


def test_no_jar_shadows_one_of_sparks():
    names = " ".join(jar.name for jar in java.spark_jars(Settings()))
    assert "delta-spark" in names
    assert "delta-storage" in names
    for shipped_or_unneeded in ("hadoop-client", "jackson-databind", "parquet", "hadoop-aws"):
        assert shipped_or_unneeded not in names


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_lightgbm_runs_on_the_provided_openmp(tmp_path):
    openmp.provide(tmp_path)
    script = "import site, sys; site.addsitedir(sys.argv[1]); import lightgbm;"
    script += "print(open('/proc/self/maps').read())"
    maps = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    loaded = {line.split(maxsplit=5)[-1] for line in maps.splitlines() if "libgomp.so" in line}
    assert loaded == {str(tmp_path / openmp.LIBRARY)}
