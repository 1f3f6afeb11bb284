"""A Spark master and two workers, from pyspark's own `spark-class`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from tools.cluster.daemons import HOST, Daemon, daemons, free_ports


@dataclass(frozen=True)
class Spark:
    master: str
    workers: list[Daemon]


@contextmanager
def start(folder: Path) -> Iterator[Spark]:
    """Keeps its logs and the workers' folders in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    home = Path(str(files("pyspark")))
    environment = {
        "PATH": os.environ["PATH"],
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": HOST,
        "SPARK_LOCAL_DIRS": str(folder),
        "SPARK_DAEMON_JAVA_OPTS": "-Dspark.master.rest.enabled=false -XX:TieredStopAtLevel=1",
        "PYSPARK_PYTHON": sys.executable,
    }
    (port,) = free_ports(1)
    url = f"spark://{HOST}:{port}"
    with daemons(folder, environment) as daemon:

        def server(name: str, main: str, *words: object) -> Daemon:
            launch = [home / "bin" / "spark-class", f"org.apache.spark.deploy.{main}"]
            return daemon(name, *launch, "--host", HOST, "--webui-port", 0, *words)

        server("master", "master.Master", "--port", port).wait_for("I have been elected leader")
        size = ["--cores", 1, "--memory", "1g"]
        workers = [
            server(name, "worker.Worker", *size, "--work-dir", folder / name, url)
            for name in ("worker-1", "worker-2")
        ]
        for worker in workers:
            worker.wait_for("Successfully registered with master")
        yield Spark(url, workers)
