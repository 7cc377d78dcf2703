"""A Spark standalone cluster on loopback."""

import os
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

import httpx
import psutil

from infra.local.java import java_home, spark_home
from infra.local.server import free_port
from tests.support.waiting import eventually


def kill_tree(pid, frozen_for=0):
    """As a power cut would: none of them sees another die."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        tree = [root, *root.children(recursive=True)]
        for act, pause in ((psutil.Process.suspend, frozen_for), (psutil.Process.kill, 0)):
            for process in tree:
                with suppress(psutil.NoSuchProcess):
                    act(process)
            time.sleep(pause)


def spark_environment():
    """Enough to run Spark's scripts, and no way to our code."""
    return {
        "PATH": f"{spark_home() / 'bin'}{os.pathsep}{os.defpath}",
        "JAVA_HOME": str(java_home()),
        "SPARK_HOME": str(spark_home()),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
    }


@contextmanager
def spark_cluster(folder):
    """Yields the master's URL and two workers' processes, each with one core."""
    port, page = free_port(), free_port()
    master = f"spark://127.0.0.1:{port}"
    with ExitStack() as running:

        def start(name, main, *arguments):
            command = ["spark-class", f"org.apache.spark.deploy.{main}", "--host", "127.0.0.1"]
            process = subprocess.Popen(
                [*command, *map(str, arguments)],
                cwd=folder,
                env=spark_environment() | {"SPARK_LOCAL_DIRS": str(folder / name)},
                stdout=running.enter_context((folder / f"{name}.log").open("w")),
                stderr=subprocess.STDOUT,
            )
            running.callback(lambda: (kill_tree(process.pid), process.wait()))
            return process

        def alive():
            with suppress(httpx.HTTPError, ValueError):
                state = httpx.get(f"http://127.0.0.1:{page}/json/", trust_env=False).json()
                return state["aliveworkers"]

        start("master", "master.Master", "--port", port, "--webui-port", page)
        eventually(lambda: alive() == 0, 120)
        size = ("--cores", 1, "--memory", "2g", "--webui-port", 0)
        workers = [
            start(name, "worker.Worker", *size, "--work-dir", folder / name, master)
            for name in ("first", "second")
        ]
        eventually(lambda: alive() == 2, 120)
        yield master, workers
